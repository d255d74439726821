and kind = 1
