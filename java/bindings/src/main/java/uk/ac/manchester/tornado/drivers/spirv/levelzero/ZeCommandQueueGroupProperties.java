package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeCommandQueueGroupProperties {
    public int flags;
    public int maxMemoryFillPatternSize;
    public int numQueues;
}
