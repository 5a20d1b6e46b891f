"""The parts that measures are built from: places, components, directions, answers and splits."""
