package tornadonative.guard;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of {@link MakeBelieveTornado} that holds a graph's tasks, and answers their failures. {@link #CLASSES} go
 * into every make-believe TornadoVM. The plans that run them are only in that of {@link #run}, with these programs:
 *
 * <p>{@code Executions} takes plans such as {@code graph/graph;01,1}, whose digits say what to execute. A graph has
 * words between commas. {@code ^a}, {@code $a} and {@code =a} upload, download and consume the array a, and
 * {@code ab>c} is a task that reads a and b and writes c. It is a kernel with {@code #}. Its first launch is refused
 * with {@code !}, and fails with {@code ?}; with {@code %} it never compiles. Between executions, {@code move} gives
 * the arrays other addresses and {@code grow} changes the grids.
 *
 * <p>{@code Fills} fills each of a graph's tables with so many entries.
 */
public final class MakeBelieveLaunches {
    static final Map<String, String> CLASSES = Map.of(
            "api.exceptions.TornadoBailoutRuntimeException", """
                    public class TornadoBailoutRuntimeException extends RuntimeException {
                        public TornadoBailoutRuntimeException(String message) { super(message); }
                    }""",
            "api.exceptions.TornadoRuntimeException", """
                    public class TornadoRuntimeException extends RuntimeException {
                        public TornadoRuntimeException(String message) { super(message); }
                    }""",
            "runtime.common.TornadoXPUDevice", """
                    public class TornadoXPUDevice {
                        public void sync(long plan) { System.out.print("sync "); }
                        public Object getPhysicalDevice() { return this; }
                        public long[] getDeviceMaxWorkGroupSize() { return new long[] {256}; }
                    }""",
            "runtime.graph.TornadoExecutionContext", """
                    public class TornadoExecutionContext {
                        private final java.util.List<Object> tasks = new java.util.ArrayList<>();
                        private final java.util.List<Object> objectStates = new java.util.ArrayList<>();
                        private String[] taskToDeviceMapTable = new String[4];
                        private final java.util.Map<String, java.util.List<Object>> asked = new java.util.HashMap<>();
                        public java.util.Map<String, java.util.List<Object>> getPersistedTaskToObjectsMap() {
                            return asked;
                        }
                        public void addTask(Object task) { tasks.add(task); }
                        public String getDeviceForTask(int index) { return taskToDeviceMapTable[index]; }
                        public java.util.List<Object> getTasks() { return tasks; }
                        public java.util.List<Object> getObjectStates() { return objectStates; }
                        public long getBatchSize() { return Long.getLong("batch", -1); }
                        public int getValidContextSize() { return 1; }
                        public long getExecutionPlanId() { return 1; }
                    }""",
            "runtime.graph.TornadoGraph", """
                    public class TornadoGraph {
                        private String[] nodes = new String[4];
                        public int size;
                        public void add(String node) {
                            if (size == nodes.length) { resize(); }
                            nodes[size++] = node;
                        }
                        private void resize() { unimplemented(); }
                        private static void unimplemented() { throw new IllegalStateException(); }
                    }""",
            "runtime.graph.TornadoVMBytecodeBuilder", """
                    import java.nio.*;

                    public class TornadoVMBytecodeBuilder {
                        private final byte[] code = new byte[32];
                        private final TornadoVMBytecodeAssembler bitcodeASM = new TornadoVMBytecodeAssembler(code);
                        public void launch(int task) { bitcodeASM.launch(task); }
                        public byte[] getCode() { return code; }
                        public int getCodeSize() { return bitcodeASM.position(); }

                        private static class TornadoVMBytecodeAssembler {
                            private final ByteBuffer buffer;
                            TornadoVMBytecodeAssembler(byte[] code) {
                                buffer = ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN);
                            }
                            int position() { return buffer.position(); }
                            void launch(int task) { buffer.put((byte) 1); buffer.putInt(task); }
                        }
                    }""",
            "runtime.tasks.TornadoTaskGraph", """
                    public class TornadoTaskGraph {
                        static boolean VM_USE_DEPS = Boolean.getBoolean("deps");
                        public final BASE.runtime.graph.TornadoExecutionContext executionContext =
                                new BASE.runtime.graph.TornadoExecutionContext();
                        public Runnable interpreter;
                        public byte[] highLevelCode = new byte[16];
                        public java.nio.ByteBuffer hlBuffer = java.nio.ByteBuffer.wrap(highLevelCode);
                        public Object[] accesses;

                        public void addInner(Object task) {
                            accesses = task instanceof CompilableTask it ? it.getArgumentsAccess() : accesses;
                            hlBuffer.putInt(executionContext.getTasks().size());
                            executionContext.addTask(task);
                        }

                        void scheduleInner() {
                            try {
                                interpreter.run();
                            } catch (BASE.api.exceptions.TornadoBailoutRuntimeException failure) {
                                System.out.print(executionContext == null ? "" : "Java ");
                            }
                        }

                        public void execute() {
                            try {
                                scheduleInner();
                            } catch (BASE.api.exceptions.TornadoRuntimeException failure) {
                                System.out.print(executionContext == null ? "" : "Java ");
                            }
                        }

                        public void waitOn() {
                            if (!VM_USE_DEPS) { new BASE.runtime.common.TornadoXPUDevice().sync(1); }
                        }
                    }""",
            "drivers.opencl.OCLProgram", """
                    public class OCLProgram {
                        public Object getStatus(long device) { return System.getProperty("build", "CL_BUILD_ERROR"); }
                        public String getBuildLog(long device) { return "line 1: no such name"; }
                    }""",
            "drivers.opencl.OCLContext", """
                    public class OCLContext {
                        static boolean ENABLE_OOO_EXECUTION = true;
                        public String getProperties() { return ENABLE_OOO_EXECUTION ? "out of order" : "in order"; }
                    }""");

    private static final Map<String, String> PLANS = Map.of(
            "runtime.TornadoCoreRuntime", "public class TornadoCoreRuntime { }",
            "api.TornadoExecutor", """
                    public class TornadoExecutor {
                        public java.util.List<ImmutableTaskGraph> selected;
                        public TornadoExecutor(ImmutableTaskGraph... graphs) { }
                        public void execute() { selected.forEach(graph -> graph.execute()); }
                    }""",
            "api.ImmutableTaskGraph", """
                    import BASE.runtime.interpreter.TornadoVMInterpreter;
                    import BASE.runtime.tasks.*;
                    import java.util.*;

                    public class ImmutableTaskGraph {
                        private static final Object[] ARRAYS = {new int[1], new int[1], new int[1]};
                        private final Graph taskGraph = new Graph(new TornadoTaskGraph());
                        public final TornadoVMInterpreter interpreter;

                        record Graph(TornadoTaskGraph taskGraphImpl) { }
                        record State(Object getObject, Object getDataObjectState, boolean isStreamIn,
                                boolean isStreamOut, boolean isOnDevice) { }

                        public ImmutableTaskGraph(String text) throws Exception {
                            var graph = taskGraph.taskGraphImpl;
                            for (char a = 'a'; a <= 'c'; a++) {
                                graph.executionContext.getObjectStates().add(new State(ARRAYS[a - 'a'], new Object(),
                                        text.contains("^" + a), text.contains("$" + a), text.contains("=" + a)));
                            }
                            for (String word : text.split(",")) {
                                if (word.contains(">")) { graph.addInner(task(word)); }
                            }
                            interpreter = new TornadoVMInterpreter(graph.executionContext);
                            graph.interpreter = () -> interpreter.execute(false);
                        }

                        private static CompilableTask task(String word) throws Exception {
                            var task = new CompilableTask(word, word.contains("#") ? "item" : "loop");
                            for (char a = 'a'; a <= 'c'; a++) {
                                boolean reads = word.matches(".*" + a + ".*>.*");
                                boolean writes = word.matches(".*>.*" + a + ".*");
                                if (reads || writes) {
                                    task.uses.put(ARRAYS[a - 'a'],
                                            !writes ? "READ_ONLY" : reads ? "READ_WRITE" : "WRITE_ONLY");
                                }
                            }
                            return task;
                        }

                        void execute() { taskGraph.taskGraphImpl.execute(); }
                    }""",
            "programs.Executions", """
                    import BASE.runtime.interpreter.TornadoVMInterpreter;
                    import java.util.*;

                    public class Executions {
                        public static void main(String[] plans) throws Exception {
                            for (String plan : plans) {
                                run(plan.split(";")[0].split("/"), plan.split(";")[1].split(","));
                                System.out.println();
                            }
                        }

                        static void run(String[] texts, String[] steps) throws Exception {
                            var graphs = new ImmutableTaskGraph[texts.length];
                            for (int i = 0; i < texts.length; i++) { graphs[i] = new ImmutableTaskGraph(texts[i]); }
                            var executor = new TornadoExecutor(graphs);
                            TornadoVMInterpreter.failedQueue = null;
                            for (String step : steps) {
                                switch (step) {
                                    case "move" -> TornadoVMInterpreter.address++;
                                    case "grow" -> TornadoVMInterpreter.SIZES[0]++;
                                    case "streams" -> System.out.print(
                                            graphs[0].interpreter.isIntraPlanConcurrencyActive() ? "many" : "one");
                                    default -> {
                                        executor.selected = step.chars().mapToObj(it -> graphs[it - '0']).toList();
                                        execute(executor);
                                    }
                                }
                            }
                        }

                        static void execute(TornadoExecutor executor) {
                            try {
                                executor.execute();
                            } catch (RuntimeException | Error thrown) {
                                String message = thrown.getMessage().replace('\\n', ' ');
                                System.out.print(Boolean.getBoolean("explain")
                                        ? thrown.getClass().getSimpleName() + ": " + message + " " : "throws ");
                            }
                            System.out.print("| ");
                        }
                    }""",
            "programs.Fills", """
                    import BASE.runtime.graph.*;
                    import java.nio.*;

                    public class Fills {
                        public static void main(String[] arguments) {
                            int last = Integer.parseInt(arguments[0]) - 1;
                            var builder = new TornadoVMBytecodeBuilder();
                            var graph = new TornadoGraph();
                            var tasks = new BASE.runtime.tasks.TornadoTaskGraph();
                            for (int i = 0; i <= last; i++) {
                                builder.launch(i);
                                graph.add("");
                                tasks.addInner("");
                                tasks.executionContext.getDeviceForTask(i);
                            }
                            var code = ByteBuffer.wrap(builder.getCode()).order(ByteOrder.LITTLE_ENDIAN);
                            var descriptions = ByteBuffer.wrap(tasks.highLevelCode);
                            for (int i = 0; i <= last; i++) {
                                if (code.getInt(5 * i + 1) != i || descriptions.getInt() != i) { throw new Error(); }
                            }
                            System.out.println(builder.getCodeSize() + " " + graph.size);
                        }
                    }""",
            "programs.Flags", """
                    public class Flags {
                        public static void main(String[] arguments) {
                            new BASE.runtime.tasks.TornadoTaskGraph().waitOn();
                            System.out.println(new BASE.drivers.opencl.OCLContext().getProperties());
                        }
                    }""");

    private MakeBelieveLaunches() {
    }

    /** It lacks what the other patches look for, so their warnings are silenced. */
    public static List<String> run(String program, String... flags) throws Exception {
        return Compiled.TORNADO.run(Map.of("TORNADO_NATIVE_LOG", "error"), program, flags).quietLines().stream()
                .map(String::strip).toList();
    }

    private static final class Compiled {
        private static final MakeBelieveTornado TORNADO = MakeBelieveTornado.of(classes(), "", "");

        private static Map<String, String> classes() {
            Map<String, String> classes = new HashMap<>(CLASSES);
            classes.putAll(PLANS);
            classes.putAll(MakeBelieveInterpreter.CLASSES);
            classes.putAll(MakeBelieveGrids.CLASSES);
            classes.putAll(MakeBelieveGrids.BACKENDS);
            return classes;
        }
    }
}
