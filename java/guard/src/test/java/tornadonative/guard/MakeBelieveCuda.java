package tornadonative.guard;

import java.util.Map;

/** The part of {@link MakeBelieveTornado} that downloads as the CUDA backend does. */
final class MakeBelieveCuda {
    static final Map<String, String> CLASSES = Map.of(
            "runtime.common.TornadoOptions", """
                    public class TornadoOptions {
                        public static final boolean VIRTUAL_DEVICE_ENABLED = Boolean.getBoolean("virtual");

                        public static boolean isProfilerEnabled() { return Boolean.getBoolean("profiler"); }
                    }""",
            "drivers.cuda.runtime.CUDATornadoDevice", """
                    public class CUDATornadoDevice {
                        interface XPUBuffer { int read(int[] waitList, boolean withEvent); }

                        XPUBuffer buffer = (waitList, withEvent) -> withEvent ? 7 : -1;

                        int streamOutBlocking(int[] waitList) { return buffer.read(waitList, waitList != null); }

                        public static void main(String[] arguments) {
                            var device = new CUDATornadoDevice();
                            System.out.println(device.streamOutBlocking(null));
                            System.out.println(device.streamOutBlocking(new int[0]));
                        }
                    }""");

    private MakeBelieveCuda() {
    }
}
