"""What both engines share: steps, choosers, the interfaces, outcomes, values as text, stacks and the watchdog."""
