from ideagene.files.shelf import Shelf


def test_values_come_back_in_any_order_also_while_more_are_put():
    shelf = Shelf(cached=1)
    values = [{"n": n, "text": "é" * n, (1, 2): None} for n in range(0, 30_000, 1_000)]

    keys = []
    for value in values:
        keys.append(shelf.put(value))
        assert shelf.get(keys[len(keys) // 2]) == values[len(keys) // 2]

    assert [shelf.get(key) for key in reversed(keys)] == values[::-1]
