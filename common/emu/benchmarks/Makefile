# The emulator's speed and memory, as ratios: `make run`, and with EXECUTABLE=ordinary, cliffs or scale.
EXECUTABLE = speed
CUFILES = $(EXECUTABLE).cu
emu = 1

include ../../common.mk
