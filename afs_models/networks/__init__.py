"""One network a file. None of them reads or writes files."""
