package tornadonative.guard;

import java.util.Map;

/**
 * The part of {@link MakeBelieveTornado} that has device memory, for {@link MakeBelieveGraphs}. The properties
 * {@code cap} and {@code largest} limit it, and {@code type} and {@code schedule} say what the device is.
 * {@code Sizes} prints what only shows in a single method.
 */
final class MakeBelieveDevices {
    static final Map<String, String> CLASSES = Map.of(
            "api.exceptions.TornadoRuntimeException", exception("TornadoRuntimeException"),
            "api.exceptions.TornadoMemoryException", exception("TornadoMemoryException"),
            "api.exceptions.TornadoOutOfMemoryException", exception("TornadoOutOfMemoryException"),
            "drivers.Device", """
                    import BASE.drivers.common.TornadoBufferProvider;
                    import BASE.drivers.opencl.mm.OCLMemorySegmentWrapper;
                    import java.util.*;

                    public class Device {
                        public enum Type { CPU, GPU }

                        public static Device NEAR = new Device("near"), FAR = new Device("far");
                        public static final List<Object> CAPTURES = new ArrayList<>();
                        public final Set<Long> queues = new HashSet<>();
                        private final TornadoBufferProvider provider = new TornadoBufferProvider(this);
                        private final String name;
                        private boolean wasReset;

                        public static class State {
                            public OCLMemorySegmentWrapper xpuBuffer;
                            public boolean lockBuffer = true, contents, atomicRegionPresent;
                            long partialSize;
                            void setXPUBuffer(OCLMemorySegmentWrapper buffer) { xpuBuffer = buffer; }
                            void setContents(boolean has) { contents = has; }
                            public void setPartialCopySize(long bytes) { partialSize = bytes; }
                        }

                        Device(String name) { this.name = name; }

                        public static void startAfresh() {
                            NEAR = new Device("near");
                            FAR = new Device("far");
                            CAPTURES.clear();
                        }
                        public static String held() {
                            return (NEAR.provider.held() + FAR.provider.held()) + " bytes, "
                                    + (NEAR.queues.size() + FAR.queues.size()) + " queues, " + CAPTURES.size()
                                    + " captures" + (NEAR.wasReset ? ", reset" : "");
                        }

                        public void allocate(Object array, long batch, State state) {
                            if (batch > 0 && provider.reuseBufferForBatchProcessing(batch)) { return; }
                            if (state.xpuBuffer == null) {
                                state.xpuBuffer = new OCLMemorySegmentWrapper();
                                long bytes = batch > 0 ? batch : 4 * ((int[]) array).length;
                                state.xpuBuffer.allocate(provider.getOrAllocateBufferWithSize(bytes));
                            }
                            state.xpuBuffer.subregion = batch;
                        }
                        public void deallocate(State state) {
                            if (state.lockBuffer) { return; }
                            provider.release(4L * state.xpuBuffer.memory.length);
                            state.xpuBuffer.memory = null;
                            state.xpuBuffer = null;
                            state.contents = false;
                        }
                        public int streamOutBlocking(long plan, Object array, long offset, State state, int[] events) {
                            return state.xpuBuffer.read(plan, array, offset, state.partialSize, events, false);
                        }
                        public void reset(long plan) {
                            queues.remove(plan);
                            wasReset = true;
                        }

                        void setResetToFalse() { wasReset = false; }
                        void releaseKernelStackFrame(long plan) { }
                        Device getDeviceContext() { return this; }
                        Device getMemoryManager() { return Boolean.getBoolean("virtual") ? null : this; }
                        Device getDevice() { return this; }
                        TornadoBufferProvider getBufferProvider() {
                            return getMemoryManager() == null ? null : provider;
                        }
                        public long getDeviceMaxAllocationSize() { return Long.getLong("largest", 100); }
                        public Type getDeviceType() { return Type.valueOf(System.getProperty("type", "GPU")); }
                        String getPreferredSchedule() { return System.getProperty("schedule"); }
                        public String toString() { return name; }
                    }""",
            "drivers.common.TornadoBufferProvider", """
                    import BASE.api.exceptions.TornadoOutOfMemoryException;
                    import java.util.*;

                    public class TornadoBufferProvider {
                        static final long DEVICE_AVAILABLE_MEMORY = Long.getLong("cap", 1000);
                        private final BASE.drivers.Device deviceContext;
                        private final List<Long> usedBuffers = new ArrayList<>(), freeBuffers = new ArrayList<>();
                        private long currentMemoryAvailable = DEVICE_AVAILABLE_MEMORY;

                        public TornadoBufferProvider(BASE.drivers.Device device) { deviceContext = device; }

                        public boolean reuseBufferForBatchProcessing(long bytes) {
                            return Collections.frequency(usedBuffers, bytes) >= 2;
                        }
                        public long getOrAllocateBufferWithSize(long bytes) {
                            if (bytes >= deviceContext.getDeviceMaxAllocationSize()) {
                                throw new TornadoOutOfMemoryException("raise the cap");
                            }
                            return freeUnusedNativeBufferAndAssignRegion(bytes);
                        }
                        private long freeUnusedNativeBufferAndAssignRegion(long bytes) {
                            resetBuffers();
                            if (bytes > currentMemoryAvailable) {
                                throw new TornadoOutOfMemoryException("raise the cap");
                            }
                            currentMemoryAvailable -= bytes;
                            usedBuffers.add(bytes);
                            return bytes;
                        }
                        public void release(Long bytes) {
                            usedBuffers.remove(bytes);
                            freeBuffers.add(bytes);
                        }
                        void resetBuffers() {
                            freeBuffers.forEach(bytes -> currentMemoryAvailable += bytes);
                            freeBuffers.clear();
                        }
                        public long held() { return DEVICE_AVAILABLE_MEMORY - currentMemoryAvailable; }
                    }""",
            "drivers.opencl.mm.OCLMemorySegmentWrapper", """
                    public class OCLMemorySegmentWrapper {
                        public int[] memory;
                        public long subregion;
                        private long bufferSize;

                        public void allocate(long bytes) {
                            bufferSize = bytes;
                            memory = new int[(int) bytes / 4];
                        }
                        public long toBuffer() { return memory == null ? -1 : 1; }
                        public long getSizeSubRegionSize() { return subregion; }
                        public void enqueueWrite(long plan, Object array, long batch, long offset) {
                            System.arraycopy(array, (int) offset / 4, memory, 0, (int) bufferSize / 4);
                        }
                        public int read(long plan, Object array, long offset, long part, int[] events, boolean wait) {
                            if (part != 0) {
                                return readBuffer(BASE.api.types.arrays.TornadoNativeArray.ARRAY_HEADER, part, array,
                                        offset);
                            }
                            return readBuffer(0, subregion > 0 ? subregion : bufferSize, array, offset);
                        }
                        private int readBuffer(long from, long bytes, Object array, long to) {
                            System.arraycopy(memory, (int) from / 4, array, (int) to / 4, (int) bytes / 4);
                            return -1;
                        }
                    }""",
            "drivers.opencl.mm.OCLArrayWrapper", """
                    public class OCLArrayWrapper {
                        private int arrayHeaderSize = 16;
                        private long bufferSize = 116, subregion;
                        public long getSizeSubRegionSize() { return subregion; }
                        public long enqueueWrite(long plan, Object array, long batch, long offset) {
                            subregion = batch;
                            return bufferSize - arrayHeaderSize;
                        }
                    }""",
            "programs.Sizes", """
                    public class Sizes {
                        public static void main(String[] arguments) {
                            var heap = new BASE.drivers.opencl.mm.OCLArrayWrapper();
                            System.out.println("uploads " + heap.enqueueWrite(0, null, 0, 0) + " and "
                                    + heap.enqueueWrite(0, null, 40, 0));
                            var interpreter = new BASE.runtime.interpreter.TornadoVMInterpreter();
                            System.out.println("kept for " + interpreter.initBatchDataStructures() + " batches");
                            var context = new BASE.runtime.graph.TornadoExecutionContext();
                            System.out.println(context.doesExceedExecutionPlanLimit(100));
                            try {
                                System.out.println(context.doesExceedExecutionPlanLimit(101));
                            } catch (BASE.api.exceptions.TornadoMemoryException refusal) {
                                System.out.println(refusal.getMessage());
                            }
                        }
                    }""");

    /** Members for classes that other parts have too. */
    static final Map<String, String> MEMBERS = Map.of(
            "runtime.interpreter.TornadoVMInterpreter", """
                    public class TornadoVMInterpreter {
                        public int initBatchDataStructures() {
                            return new BASE.runtime.common.BatchConfiguration(2).getTotalChunks();
                        }
                    }""",
            "runtime.tasks.CompilableTask", """
                    public class CompilableTask {
                        public void setBatchNumber(int number) { }
                    }""",
            "runtime.common.BatchConfiguration", "public record BatchConfiguration(int getTotalChunks) { }",
            "runtime.graph.TornadoExecutionContext", """
                    public class TornadoExecutionContext {
                        private final String name = "g";
                        public boolean doesExceedExecutionPlanLimit(long bytes) { return bytes > 100L; }
                    }""");

    private MakeBelieveDevices() {
    }

    private static String exception(String name) {
        return """
                public class NAME extends RuntimeException {
                    public NAME(String message) { super(message); }
                }""".replace("NAME", name);
    }
}
