package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeDeviceCacheProperties {
    public int cacheSize;
    public long flags;
}
