package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeDriverProperties {
    public int driverVersion;
    public int[] uuid;
}
