package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeModuleDescriptor extends LevelZeroDescriptor {
    public int format;
    public String pBuildFlags;

    public native void materializeNative_ZeModuleDescriptor();
}
