"""The web page and the API: two thin faces over the actions."""
