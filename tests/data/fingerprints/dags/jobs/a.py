def run():
    return "job a"
