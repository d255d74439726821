"""Airflow's module paths and its older habits."""
