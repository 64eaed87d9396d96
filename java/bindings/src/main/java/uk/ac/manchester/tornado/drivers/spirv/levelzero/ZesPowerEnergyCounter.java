package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public record ZesPowerEnergyCounter(long microjoules, long microseconds) {
}
