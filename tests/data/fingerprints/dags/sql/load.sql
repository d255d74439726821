{# Loads a day. #}select 1 where day = '{{ ds }}' {% include 'sql/filter.sql' %}
