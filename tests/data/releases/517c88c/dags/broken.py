from scheduler import DAG

DAG("broken", schedule="every now and then")
