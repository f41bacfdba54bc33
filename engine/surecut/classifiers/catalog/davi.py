from surecut.classifiers.catalog.entry import Algorithm

ENTRIES: tuple[Algorithm, ...] = ()
