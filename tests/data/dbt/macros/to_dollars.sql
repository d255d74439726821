{% macro to_dollars(column) %}{{ column }} / 100{% endmacro %}
