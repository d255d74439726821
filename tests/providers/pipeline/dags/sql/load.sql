DELETE FROM orders WHERE day = '{{ ds }}';
{% for order in ti.xcom_pull(task_ids="extract") %}
INSERT INTO orders VALUES ('{{ ds }}', {{ order.id | int }}, {{ order.cents | int }});
{% endfor %}
