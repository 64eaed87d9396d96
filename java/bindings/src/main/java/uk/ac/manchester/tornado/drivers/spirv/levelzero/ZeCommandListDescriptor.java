package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeCommandListDescriptor extends LevelZeroDescriptor {
    public long commandQueueGroupOrdinal;
    public int flags;

    public native void materializeNative_ZeCommandListDescriptor();
}
