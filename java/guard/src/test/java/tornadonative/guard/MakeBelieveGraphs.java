package tornadonative.guard;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The part of {@link MakeBelieveTornado} whose graphs move data, on the devices of {@link MakeBelieveDevices}. It has
 * TornadoVM's faults, so that a test can show each with its patch switched off.
 *
 * <p>A scenario is {@code graph/graph;step,step}. Its arrays are a, which starts as 1, 2, 3, and b to d, which start as
 * zeros. Its graphs are named 0, 1 and so on, and have these words between commas:
 * <ul>
 * <li>{@code ^a} and {@code ~a} upload a at every execution and at the first. {@code =0a} consumes it from graph 0.
 * <li>{@code $a} and {@code ?a} download it at every execution and on demand.
 * <li>{@code a>b} is a task that puts a plus 10 in b, and {@code a+b} reduces a into b's first element.
 * With the property {@code indexes}, a task stores each element's index instead.
 * <li>{@code java} makes the graph fall back, and {@code far} puts its tasks on a second device.
 * </ul>
 * Its steps are these:
 * <ul>
 * <li>Digits execute those graphs. {@code ?a} downloads a, and {@code ?a1} its element 1.
 * <li>{@code with1} chooses graph 1 without executing it.
 * <li>{@code batch} sets batches of two elements, {@code free} frees the plan's memory, and {@code close} closes it.
 * <li>{@code twin} changes to a second plan on the same snapshots, or back. {@code anew} makes one on new snapshots.
 * <li>{@code only12} changes to the plan that has just those graphs, which it numbers from 0.
 * <li>{@code a} prints that array, {@code a=7} fills it, and {@code held} prints what the devices hold.
 * </ul>
 */
public final class MakeBelieveGraphs {
    static final Map<String, String> CLASSES = Map.of(
            "api.TaskGraph", """
                    import BASE.runtime.tasks.*;

                    public class TaskGraph {
                        public final Graph taskGraphImpl;

                        public TaskGraph(String name) { this(new Graph(name)); }
                        private TaskGraph(Graph graph) { taskGraphImpl = graph; }

                        public void transferToDevice(boolean everyTime, Object array) {
                            taskGraphImpl.declare(array).streamIn = everyTime;
                        }
                        public void consumeFromDevice(String producer, Object... arrays) {
                            taskGraphImpl.declare(arrays[0]).onDevice = true;
                            taskGraphImpl.executionContext.persistedTaskToObjectsMap
                                    .computeIfAbsent(producer, name -> new java.util.ArrayList<>()).add(arrays[0]);
                        }
                        public void transferToHost(int mode, Object... arrays) {
                            taskGraphImpl.declare(arrays[0]).streamOut = mode != 2;
                            taskGraphImpl.outputModeObjects.add(new Graph.Output(mode, arrays[0]));
                            if (mode != 2) { taskGraphImpl.streamOutObjects.add(arrays[0]); }
                        }
                        public ImmutableTaskGraph snapshot() {
                            return new ImmutableTaskGraph(new TaskGraph(taskGraphImpl.copy()));
                        }
                    }""",
            "runtime.tasks.LocalObjectState", """
                    import BASE.drivers.Device;
                    import java.util.*;

                    public class LocalObjectState {
                        public Object object;
                        public boolean streamIn, streamOut, onDevice;
                        public final Data dataObjectState = new Data(new LinkedHashMap<>());

                        public record Data(Map<Device, Device.State> deviceStates) {
                            Device.State getDeviceBufferState(Device device) {
                                return deviceStates.computeIfAbsent(device, first -> new Device.State());
                            }
                        }

                        public Object getObject() { return object; }
                        public boolean isOnDevice() { return onDevice; }
                    }""",
            "runtime.tasks.Step", """
                    public class Step {
                        private final Object[] parameters;
                        private int batchNumber, compiledFor;
                        public Step(String id, Kind code, Object in, Object out) {
                            parameters = new Object[] {code, in, out};
                        }
                        public record Kind(boolean reduces, BASE.drivers.Device device) { }

                        String getId() { return "t"; }
                        Kind kind() { return (Kind) parameters[0]; }
                        Object getDevice() { return kind().device(); }
                        Object[] getTaskParameters() { return parameters; }
                        Object[] getArguments() { return new Object[] {parameters[1], parameters[2]}; }
                        Object[] getArgumentsAccess() { return new Object[] {"READ_ONLY", "WRITE_ONLY"}; }

                        int getBatchNumber() { return batchNumber; }
                        void setBatchNumber(int number) { batchNumber = number; }
                        void setBatchSize(long size) { }
                        void setBatchThreads(long threads) { compiledFor = threads < 0 ? 0 : compiledFor; }

                        void run(int[] in, int[] out) {
                            if (Boolean.getBoolean("indexes")) {
                                compiledFor = batchNumber > 0 ? batchNumber : compiledFor;
                                batchNumber++;
                                java.util.Arrays.setAll(out, i -> 2 * compiledFor + i);
                                return;
                            }
                            int count = kind().reduces() ? Math.min(2, out.length) : out.length;
                            for (int i = 0; i < count; i++) { out[i] = in[i] + (kind().reduces() ? 0 : 10); }
                        }
                    }""",
            "runtime.tasks.Graph", """
                    import BASE.drivers.Device;
                    import java.util.*;

                    public class Graph {
                        public final Context executionContext = new Context();
                        public final List<Step> taskPackages = executionContext.tasks;
                        public final List<Output> outputModeObjects = new ArrayList<>();
                        public final List<Object> streamOutObjects = new ArrayList<>();
                        public Graph lastExecutedTaskGraph;
                        public Runnable before = () -> { };
                        public boolean fallsBack, isRewritten;
                        final String taskGraphName;
                        private final Set<Object> argumentsLookUp = new HashSet<>();
                        private final Map<Device, Machine> vmTable = new HashMap<>();
                        private Object vm, event;
                        private ReduceTaskGraph reduceTaskGraph;
                        private long executionPlanId, batchSizeBytes = -1;

                        public record Output(int mode, Object object) {
                            public Object getObject() { return object; }
                        }
                        record Settings(Device getXPUDevice) { }
                        record Machine() {
                            void destroyExecutionGraphs() { Device.CAPTURES.removeIf(it -> it == this); }
                        }
                        public static class Context {
                            public final Map<String, List<Object>> persistedTaskToObjectsMap = new HashMap<>();
                            final List<LocalObjectState> objectState = new ArrayList<>();
                            final List<Step> tasks = new ArrayList<>();
                            final List<Device> devices = new ArrayList<>();
                            final Settings meta = new Settings(Device.NEAR);
                            long batchSize = -1;
                            public List<LocalObjectState> getObjectStates() { return objectState; }
                        }

                        public Graph(String name) { taskGraphName = name; }

                        public LocalObjectState state(Object array) {
                            for (var state : executionContext.objectState) {
                                if (state.object == array) { return state; }
                            }
                            executionContext.objectState.add(new LocalObjectState());
                            executionContext.objectState.get(executionContext.objectState.size() - 1).object = array;
                            return state(array);
                        }
                        public LocalObjectState declare(Object array) {
                            argumentsLookUp.add(array);
                            return state(array);
                        }
                        Device.State on(Device device, Object array) {
                            return state(array).dataObjectState.getDeviceBufferState(device);
                        }
                        void lockObjectsInMemory(Object... arrays) { on(Device.NEAR, arrays[0]).lockBuffer = true; }
                        public void withBatch(long bytes) { executionContext.batchSize = batchSizeBytes = bytes; }

                        public Graph copy() {
                            var copy = new Graph(taskGraphName);
                            for (var state : executionContext.objectState) {
                                var twin = copy.state(state.object);
                                twin.streamIn = state.streamIn;
                                twin.streamOut = state.streamOut;
                                twin.onDevice = state.onDevice;
                            }
                            copy.executionContext.persistedTaskToObjectsMap
                                    .putAll(executionContext.persistedTaskToObjectsMap);
                            copy.argumentsLookUp.addAll(argumentsLookUp);
                            copy.taskPackages.addAll(taskPackages);
                            copy.outputModeObjects.addAll(outputModeObjects);
                            copy.streamOutObjects.addAll(streamOutObjects);
                            copy.before = before;
                            copy.fallsBack = fallsBack;
                            copy.isRewritten = isRewritten;
                            return copy;
                        }

                        public void execute(long plan) {
                            executionPlanId = plan;
                            before.run();
                            for (var state : executionContext.objectState) {
                                if (state.onDevice && lastExecutedTaskGraph != null) {
                                    on(Device.NEAR, state.object).xpuBuffer =
                                            lastExecutedTaskGraph.on(Device.NEAR, state.object).xpuBuffer;
                                }
                            }
                            if (reduceTaskGraph != null) {
                                reduceTaskGraph.executeExpression();
                            } else if (!isRewritten && taskPackages.stream().anyMatch(it -> it.kind().reduces())) {
                                reduceTaskGraph = new ReduceTaskGraph(this);
                                reduceTaskGraph.scheduleWithReduction();
                            } else if (!taskPackages.isEmpty()) {
                                run(taskPackages.get(0).kind().device());
                            }
                        }

                        private void run(Device device) {
                            vm = vmTable.computeIfAbsent(device, first -> new Machine());
                            if (Device.CAPTURES.stream().noneMatch(it -> it == vm)) { Device.CAPTURES.add(vm); }
                            executionContext.devices.add(device);
                            if (Boolean.getBoolean("virtual")) {
                                event = new Object();
                                return;
                            }
                            device.queues.add(executionPlanId);
                            long batch = Math.max(batchSizeBytes, 0);
                            for (long offset = 0; offset < 12; offset += batch == 0 ? 12 : batch) {
                                for (var state : executionContext.objectState) {
                                    var copy = on(device, state.object);
                                    if (!state.onDevice) {
                                        device.allocate(state.object, Math.min(batch, 12 - offset), copy);
                                        if (state.streamIn || !copy.contents) {
                                            copy.xpuBuffer.enqueueWrite(0, state.object, batch, offset);
                                        }
                                        copy.contents = true;
                                    }
                                }
                                for (Step task : taskPackages) {
                                    var arrays = Arrays.stream(task.getArguments())
                                            .map(it -> fallsBack ? (int[]) it : on(device, it).xpuBuffer.memory)
                                            .toList();
                                    task.run(arrays.get(0), arrays.get(1));
                                    Object out = task.getArguments()[1];
                                    if (state(out).streamOut && !fallsBack) {
                                        device.streamOutBlocking(0, out, offset, on(device, out), null);
                                    }
                                }
                            }
                            event = fallsBack ? event : new Object();
                        }

                        public void syncRuntimeTransferToHost(Object... arrays) {
                            for (Object array : vm == null ? new Object[0] : arrays) {
                                Device.NEAR.queues.add(executionPlanId);
                                for (Object one : argumentsLookUp.contains(array) ? Set.of(array) : argumentsLookUp) {
                                    Device.NEAR.streamOutBlocking(0, one, 0, on(Device.NEAR, one), null);
                                }
                            }
                        }
                        public void syncRuntimeTransferToHost(Object array, long offset, long bytes) {
                            on(Device.NEAR, array).setPartialCopySize(bytes);
                            Device.NEAR.streamOutBlocking(0, array, offset, on(Device.NEAR, array), null);
                        }

                        public void free() {
                            if (vm == null) { return; }
                            ((Machine) vm).destroyExecutionGraphs();
                            for (var state : executionContext.objectState) {
                                var copy = on(Device.NEAR, state.object);
                                if (argumentsLookUp.contains(state.object)) {
                                    copy.lockBuffer = false;
                                    if (copy.xpuBuffer != null) { Device.NEAR.deallocate(copy); }
                                }
                            }
                            Device.NEAR.reset(executionPlanId);
                        }
                    }""",
            "programs.Scenarios", """
                    import BASE.drivers.Device;
                    import BASE.runtime.tasks.Step;
                    import java.util.*;

                    public class Scenarios {
                        private final int[][] arrays = {{1, 2, 3}, new int[3], new int[3], new int[3]};
                        private final List<TaskGraph> graphs = new ArrayList<>();
                        private final StringJoiner line = new StringJoiner(" ");
                        private final Map<String, TornadoExecutionPlan> partial = new HashMap<>();
                        private ImmutableTaskGraph[] snapshots;
                        private TornadoExecutionPlan plan, twin;

                        public static void main(String[] scenarios) {
                            for (String scenario : scenarios) {
                                Device.startAfresh();
                                System.out.println(new Scenarios().run(scenario.split(";")));
                            }
                        }

                        String run(String[] parts) {
                            for (String text : parts[0].split("/")) { graphs.add(graph(text)); }
                            for (String step : ("anew," + parts[1]).split(",")) {
                                try {
                                    take(step);
                                } catch (RuntimeException thrown) {
                                    String name = thrown.getClass().getSimpleName();
                                    line.add(name.startsWith("Tornado") ? name + ": " + thrown.getMessage() : name);
                                }
                            }
                            return line.toString();
                        }

                        int[] at(String word, int index) { return arrays[word.charAt(index) - 'a']; }

                        TaskGraph graph(String text) {
                            var graph = new TaskGraph("" + graphs.size());
                            graph.taskGraphImpl.fallsBack = text.contains("java");
                            for (String word : text.split(",")) {
                                char sign = word.charAt(0);
                                if (sign == '^' || sign == '~') { graph.transferToDevice(sign == '^', at(word, 1)); }
                                if (sign == '$' || sign == '?') {
                                    graph.transferToHost(sign == '$' ? 1 : 2, at(word, 1));
                                }
                                if (sign == '=') { graph.consumeFromDevice(word.substring(1, 2), at(word, 2)); }
                                if (word.matches(".[>+].")) {
                                    var device = text.contains("far") ? Device.FAR : Device.NEAR;
                                    graph.taskGraphImpl.taskPackages.add(new Step("t",
                                            new Step.Kind(word.contains("+"), device), at(word, 0), at(word, 2)));
                                    graph.taskGraphImpl.state(at(word, 0));
                                    graph.taskGraphImpl.state(at(word, 2));
                                }
                            }
                            return graph;
                        }

                        void take(String step) {
                            var before = plan;
                            switch (step.replaceAll("\\\\d+", "0").replaceAll("\\\\b[a-d](?![a-z])", "a")) {
                                case "anew" -> {
                                    snapshots = graphs.stream().map(TaskGraph::snapshot)
                                            .toArray(ImmutableTaskGraph[]::new);
                                    plan = new TornadoExecutionPlan(snapshots);
                                    twin = new TornadoExecutionPlan(snapshots);
                                }
                                case "twin" -> { plan = twin; twin = before; }
                                case "only0" -> plan = partial.computeIfAbsent(step, it -> new TornadoExecutionPlan(
                                        it.chars().skip(4).mapToObj(digit -> snapshots[digit - '0'])
                                                .toArray(ImmutableTaskGraph[]::new)));
                                case "0" -> plan.execute(step);
                                case "with0" -> plan.withGraph(step.substring(4));
                                case "?a" -> plan.tornadoExecutor.transferToHost(at(step, 1));
                                case "?a0" -> plan.tornadoExecutor.partialTransferToHost(
                                        new DataRange(at(step, 1), 4 * (step.charAt(2) - '0'), 4));
                                case "batch" -> plan.tornadoExecutor.withBatch(8);
                                case "free" -> plan.freeDeviceMemory();
                                case "close" -> plan.close();
                                case "a" -> line.add(Arrays.toString(at(step, 0)));
                                case "a=0" -> Arrays.fill(at(step, 0), Integer.parseInt(step.substring(2)));
                                case "held" -> line.add(Device.held());
                                default -> throw new Error(step);
                            }
                        }
                    }""");

    private MakeBelieveGraphs() {
    }

    /** Runs scenarios in one JVM under the guard, and gives the line that each printed. */
    public static List<String> outcomes(List<String> scenarios, String... flags) throws Exception {
        String[] all = Arrays.copyOf(flags, flags.length + 1);
        all[flags.length] = MakeBelieveTornado.GUARD;
        return MakeBelieveTornado.USUAL.run("programs.Scenarios " + String.join(" ", scenarios), all).quietLines();
    }

    /** The same for one scenario, without one patch. */
    public static String outcomeWithout(String patch, String scenario) throws Exception {
        return outcomes(List.of(scenario), "-Dtornado.native.guard.off=" + patch).get(0);
    }
}
