def rename(file, name):
    """In two steps, as Wine passes over a rename that changes only case."""
    file.rename(file.with_name("renaming")).rename(file.with_name(name))
