"""What `method="auto"` picks."""


def tree_pays_off(points: int, columns: int, queries: int) -> bool:
    return queries * points > 500_000 and queries > 100 and (columns <= 160 or queries > 1000)
