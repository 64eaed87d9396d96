package tornadonative.guard;

import java.util.Map;

/**
 * The part of {@link MakeBelieveTornado} that executes graphs. {@code Retries} executes a graph three times, each on a
 * new thread, and then a new one. It prints a line of steps for each. The system property named after a step makes that
 * fail once. {@code Waits} works on the wait lists as its arguments say, and prints them. Given the tasks of
 * {@link MakeBelieveLaunches}, an interpreter launches those instead, on a queue to which a refusal sticks.
 */
final class MakeBelieveInterpreter {
    static final Map<String, String> CLASSES = Map.of(
            "api.Bailout", """
                    public class Bailout extends RuntimeException {
                        public Bailout(String message) { super(message); }
                    }""",
            "runtime.graph.TornadoVMBytecodeResult", """
                    public class TornadoVMBytecodeResult {
                        public String[] steps = {"upload", "launch", "download"};
                        private int position;
                        public boolean hasRemaining() { return position < steps.length; }
                        public String next() { return steps[position++]; }
                        public void skip() { position = steps.length; }
                        public void reset() { position = 0; }
                    }""",
            "runtime.interpreter.TornadoVMInterpreter", """
                    import BASE.runtime.common.TornadoXPUDevice;
                    import BASE.runtime.graph.*;
                    import BASE.runtime.tasks.CompilableTask;
                    import java.nio.*;
                    import java.util.*;

                    public class TornadoVMInterpreter {
                        private final TornadoVMBytecodeResult bytecodeResult = new TornadoVMBytecodeResult();
                        public final int[][] events = {{-1, -1, -1, -1, -1}, {-1, -1, -1, -1, -1}};
                        public final int[] eventsIndexes = new int[2];

                        public static final long[] SIZES = {1, 1, 1};
                        public static long address;
                        /** Holds the ticket 1 once the refusal is forgiven. */
                        public static ByteBuffer failedQueue;
                        private final TornadoXPUDevice device = new TornadoXPUDevice();
                        private final Map<Integer, Long> executionGraphHandles = new HashMap<>();
                        private final List<Object> objects = List.of(""), taskExecutionContexts = new ArrayList<>();
                        private final Object[] dataObjectStates = {""};
                        private final Set<Object> failedOnce = new HashSet<>();
                        private final Grids gridScheduler = new Grids(Map.of("a>b", new Sizes(SIZES, null)));
                        private TornadoExecutionContext context;
                        private boolean insideCaptureRegion;

                        interface Grid { long[] getGlobalWork(); long[] getLocalWork(); }
                        interface Address { long toBuffer(); }
                        record Sizes(long[] getGlobalWork, long[] getLocalWork) implements Grid { }
                        record Grids(Map<Object, Grid> gridTaskMap) { }
                        record Buffer(boolean hasObjectBuffer, boolean isLockedBuffer) {
                            Address getXPUBuffer() { return () -> address; }
                        }

                        public TornadoVMInterpreter() { }

                        public TornadoVMInterpreter(TornadoExecutionContext context) {
                            this.context = context;
                            var steps = new ArrayList<>(Boolean.getBoolean("capture") ? List.of("capture") : List.of());
                            for (Object task : context.getTasks()) {
                                steps.add("" + taskExecutionContexts.size());
                                taskExecutionContexts.add(task);
                            }
                            bytecodeResult.steps = steps.toArray(new String[0]);
                        }

                        private int executeLaunch(StringBuilder log, int arguments, int list, int index) {
                            String task = ((CompilableTask) context.getTasks().get(index)).getId();
                            if (failedQueue != null && failedQueue.order(ByteOrder.nativeOrder()).getLong(0) != 1) {
                                throw new Error("the queue has failed");
                            }
                            if (task.contains("%")) {
                                new BASE.drivers.opencl.OCLProgram().getStatus(device.hashCode());
                                new BASE.drivers.opencl.OCLProgram().getBuildLog(device.hashCode());
                                throw Boolean.getBoolean("runtime")
                                        ? new BASE.api.exceptions.TornadoRuntimeException("unbuilt")
                                        : new BASE.api.exceptions.TornadoBailoutRuntimeException("unbuilt");
                            }
                            if (task.matches(".*[!?]") && failedOnce.add(task)) {
                                if (task.endsWith("!")) { refuse(); }
                                throw new Error("refused", new IllegalArgumentException("refused"));
                            }
                            resolveObjectState(0).getXPUBuffer().toBuffer();
                            gridScheduler.gridTaskMap().get("a>b").getGlobalWork();
                            System.out.print(index + " ");
                            return 0;
                        }

                        private static void refuse() {
                            failedQueue = ByteBuffer.allocate(8);
                            try {
                                Class.forName("tornadonative.guard.patches.StartOver")
                                        .getMethod("noteRefusal", ByteBuffer.class, long.class)
                                        .invoke(null, failedQueue, 1);
                            } catch (ReflectiveOperationException withoutGuard) { }
                        }

                        private Buffer resolveObjectState(int index) {
                            return new Buffer(true, index != Integer.getInteger("unlocked", -1));
                        }
                        private void executeDeAlloc(StringBuilder log, int index) {
                            System.out.print("free" + index + " ");
                        }
                        public void destroyExecutionGraphs() { executionGraphHandles.clear(); }
                        public boolean isIntraPlanConcurrencyActive() { return context != null; }
                        private void skipToAfterEndCapture() {
                            System.out.print("replay ");
                            bytecodeResult.skip();
                        }

                        public void initWaitEventList() {
                            for (int row = 0, rows[][] = events; row < 2; row++) {
                                java.util.Arrays.fill(rows[row], -1);
                            }
                            /* From 5.0 */
                        }

                        public void executeDependency(int list, int event) {
                            events[list][eventsIndexes[list]] = event;
                            eventsIndexes[list] += 1;
                        }

                        public boolean compileTaskFromBytecodeToBinary(int a, int b, int c, int task, long threads) {
                            SchedulableTask scheduled = () -> a;
                            return scheduled.getBatchNumber() >= 0 && loopIndexInWrite(scheduled);
                        }

                        public boolean isPersistentObject(Object array) {
                            if (context == null || array == null) { return false; }
                            return context.getPersistedTaskToObjectsMap().values().stream().filter(Objects::nonNull)
                                    .anyMatch(arrays -> arrays.contains(array));
                        }

                        interface SchedulableTask { int getBatchNumber(); }

                        boolean loopIndexInWrite(SchedulableTask task) { return task != null; }

                        public String execute(boolean warmUp) {
                            step("limit");
                            while (bytecodeResult.hasRemaining()) {
                                String step = bytecodeResult.next();
                                if (context == null) {
                                    System.out.print(step(step));
                                } else if (!step.equals("capture")) {
                                    executeLaunch(null, 0, 0, Integer.parseInt(step));
                                } else if (executionGraphHandles.containsKey(0)) {
                                    skipToAfterEndCapture();
                                } else {
                                    System.out.print("capture ");
                                    executionGraphHandles.put(0, 1L);
                                }
                            }
                            System.out.print(context == null ? step("flush") : "");
                            bytecodeResult.reset();
                            step("report");
                            return "returned";
                        }

                        private static String step(String name) {
                            return switch (String.valueOf(System.clearProperty(name))) {
                                case "error" -> throw new Error(name);
                                case "bailout" -> throw new Bailout(name);
                                case "assertion" -> throw new AssertionError(name);
                                default -> name + " ";
                            };
                        }
                    }""",
            "programs.Waits", """
                    public class Waits {
                        public static void main(String[] steps) {
                            var graph = new BASE.runtime.interpreter.TornadoVMInterpreter();
                            int event = 0;
                            for (String step : steps) {
                                switch (step) {
                                    case "clear" -> graph.initWaitEventList();
                                    case "rewind" -> graph.eventsIndexes[0] = 0;
                                    case "plant" -> graph.events[1][4] = 99;
                                    case "show" -> System.out.println(java.util.Arrays.deepToString(graph.events));
                                    default -> graph.executeDependency(Integer.parseInt(step), event++);
                                }
                            }
                        }
                    }""",
            "programs.Lookups", """
                    public class Lookups {
                        public static void main(String[] launches) {
                            var graph = new BASE.runtime.interpreter.TornadoVMInterpreter();
                            var line = new java.util.StringJoiner(" ");
                            for (String launch : launches) {
                                int[] n = java.util.Arrays.stream(launch.split(","))
                                        .mapToInt(Integer::valueOf).toArray();
                                line.add("" + graph.compileTaskFromBytecodeToBinary(n[1], 0, 0, n[0], n[2]));
                            }
                            System.out.println(line);
                        }
                    }""",
            "programs.Consumed", """
                    import java.util.*;

                    public class Consumed extends ArrayList<Object> {
                        private static boolean sawStream;

                        @Override
                        public boolean contains(Object array) {
                            sawStream |= Arrays.toString(new Throwable().getStackTrace()).contains("java.util.stream");
                            return super.contains(array);
                        }

                        public static void main(String[] arrays) {
                            var context = new BASE.runtime.graph.TornadoExecutionContext();
                            var graph = new BASE.runtime.interpreter.TornadoVMInterpreter(context);
                            var first = new Consumed();
                            first.addAll(List.of("a", "b"));
                            var byProducer = context.getPersistedTaskToObjectsMap();
                            byProducer.putAll(Map.of("first", first, "second", List.of("c")));
                            byProducer.put("idle", null);
                            var line = new StringJoiner(" ");
                            for (String array : arrays) {
                                line.add("" + graph.isPersistentObject(array.equals("null") ? null : array));
                            }
                            System.out.println(line);
                            System.out.println(sawStream ? "with a stream" : "without a stream");
                        }
                    }""",
            "programs.Retries", """
                    import BASE.runtime.interpreter.TornadoVMInterpreter;

                    public class Retries {
                        public static void main(String[] arguments) throws InterruptedException {
                            TornadoVMInterpreter first = new TornadoVMInterpreter();
                            for (var graph : java.util.List.of(first, first, first, new TornadoVMInterpreter())) {
                                Thread thread = new Thread(() -> System.out.println(outcome(graph)));
                                thread.start();
                                thread.join();
                            }
                        }

                        private static String outcome(TornadoVMInterpreter graph) {
                            try {
                                return graph.execute(false);
                            } catch (Bailout recovered) {
                                return "ran as Java";
                            } catch (Error error) {
                                Throwable cause = error.getCause();
                                return error.getClass().getSimpleName() + ": " + error.getMessage()
                                        + (cause == null ? "" : ", caused by " + cause.getMessage());
                            }
                        }
                    }""");

    private MakeBelieveInterpreter() {
    }
}
