package uk.ac.manchester.tornado.drivers.spirv.levelzero;

public final class ZeAPIVersion {
    public String version;
}
