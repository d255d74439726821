"""In a child process: a DAG file becomes `DagSpec`s."""
