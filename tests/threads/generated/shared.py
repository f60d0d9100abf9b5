"""The deeds of a generated program on plain shared state, for the search to watch."""

import sys

VARIABLES = ("attribute", "slot", "class attribute", "global", "cell")
NAMES = (*VARIABLES, "table", "list", "other list")
variable = 0


class Slotted:
    __slots__ = ("value",)


class Shared:
    def __init__(self):
        global variable

        class Holder:
            inherited = 0

        def load_cell():
            return cell

        def store_cell(value):
            nonlocal cell
            cell = value

        self.holder, self.slotted = Holder(), Slotted()
        self.holder.value = self.slotted.value = variable = cell = 0
        self.load_cell, self.store_cell = load_cell, store_cell
        # A worker is the first to touch these, and which worker depends on the order.
        self.table, self.lists = {}, {"list": [0], "other list": [0]}

    def load(self, name):
        match name:
            case "attribute":
                return self.holder.value
            case "slot":
                return self.slotted.value
            case "class attribute":
                return self.holder.inherited
            case "global":
                return variable
        return self.load_cell()

    def store(self, name, value):
        match name:
            case "attribute":
                self.holder.value = value
            case "slot":
                self.slotted.value = value
            case "class attribute":
                type(self.holder).inherited = value
            case "global":
                sys.modules[__name__].variable = value
            case _:
                self.store_cell(value)

    def do(self, me, deed, name, key):
        box = self.lists.get(name, self.table)
        match deed:
            case "load":
                return self.load(name)
            case "store" | "reset":
                return self.store(name, me + 1 if deed == "store" else 0)
            case "add":
                return self.store(name, self.load(name) + 1)
            case "spin":
                while not self.holder.value and not self.slotted.value:
                    pass
            case "set item":
                box[key] = me
            case "get item":
                return box.get(key) if name == "table" else box[-1]
            case "delete":
                return box.pop(key, None)
            case "append":
                box.append(me)
            case "length":
                return len(box)
            case "copy":
                return tuple(box.copy().items()) if name == "table" else tuple(box)
