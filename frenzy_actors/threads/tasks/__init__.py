"""asyncio in a controlled run. The stock loop keeps its documented order, and the search chooses only how late it is.

Each reading of the loop's clock is a step that may be *held up*, within one budget for the whole run. So every run is
one that a real, busy loop could make. This package imports asyncio, and is loaded only once the program has.
"""
