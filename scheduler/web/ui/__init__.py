"""The pages, for people. Each has a module, with its dialogs and what its buttons do."""
