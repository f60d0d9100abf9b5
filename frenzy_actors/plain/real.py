"""What the patches replace, kept for our own use. Nothing here is ever virtual or controlled."""

import _thread
import queue
import threading
import time

Lock = _thread.allocate_lock
RLock = _thread.RLock
SimpleQueue = queue.SimpleQueue
start = threading.Thread.start
join = threading.Thread.join
is_alive = threading.Thread.is_alive
all_threads = threading.enumerate
wait = threading.Condition.wait
sleep = time.sleep
clock = time.perf_counter
monotonic = time.monotonic
wall_clock = time.time
