package faults;

import common.Program;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Valid programs, which must give right results and leave the JVM as it was. */
final class GoodRuns {
    private static final int SIZE = 1024;

    private static volatile int zero;

    private GoodRuns() {
    }

    static void runningSum(IntArray in, IntArray out) {
        int sum = 0;
        for (int i = 0; i < in.getSize(); i++) {
            sum += in.get(i);
            out.set(i, sum);
        }
    }

    static void twiceOnHeap(int[] in, int[] out) {
        for (@Parallel int i = 0; i < in.length; i++) {
            out[i] = 2 * in[i];
        }
    }

    /** Under a GridScheduler, TornadoVM replaces {@code count} with the global size, read from the context block. */
    static void incrementFirst(IntArray data, int count) {
        for (@Parallel int i = 0; i < count; i++) {
            data.set(i, data.get(i) + 1);
        }
    }

    static void moveRowsUp(IntArray data, int width, int height, int distance) {
        for (@Parallel int y = 0; y < height - distance; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                data.set(y * width + x, data.get((y + distance) * width + x));
            }
        }
    }

    /** TornadoVM makes a loop's bound the launch's size, even if it is negative. */
    static void loopsWithoutARound() throws TornadoExecutionPlanException {
        for (int bound : new int[] {0, -4}) {
            IntArray data = Plans.counting(SIZE);
            execute(Plans.uploading(data)
                    .task("flat", GoodRuns::incrementFirst, data, bound)
                    .task("nested", GoodRuns::moveRowsUp, data, SIZE / 4, 4, 4 - bound)
                    .task("all", GoodRuns::incrementFirst, data, SIZE), data);
            Plans.requireValues(data, i -> i + 1, "the execution with the bound " + bound);
        }
    }

    /** Fails if an upload of the context block is skipped although the block has changed. */
    static void changingGrids() throws TornadoExecutionPlanException {
        IntArray data = new IntArray(SIZE);
        int[] expected = new int[SIZE];
        TaskGraph graph = Plans.uploading(data)
                .task("t", GoodRuns::incrementFirst, data, SIZE)
                .task("u", GoodRuns::incrementFirst, data, SIZE);
        WorkerGrid first = Plans.grid(SIZE, 32);
        WorkerGrid second = Plans.grid(SIZE, 32);
        GridScheduler grids = new GridScheduler("g.t", first);
        grids.addWorkerGrid("g.u", second);
        try (TornadoExecutionPlan plan = Plans.plan(graph, data, null)) {
            plan.withGridScheduler(grids);
            for (int[] sizes : new int[][] {{64, 64}, {64, 512}, {64, 512}, {512, 64}, {128, 128}, {1024, 32}}) {
                first.setGlobalWork(sizes[0], 1, 1);
                second.setGlobalWork(sizes[1], 1, 1);
                plan.execute();
                Arrays.setAll(expected, i -> expected[i] + (i < sizes[0] ? 1 : 0) + (i < sizes[1] ? 1 : 0));
                Plans.requireValues(data, i -> expected[i], "the execution with sizes " + Arrays.toString(sizes));
            }
        }
    }

    static void sequentialTask() throws TornadoExecutionPlanException {
        IntArray input = Plans.counting(SIZE);
        IntArray output = new IntArray(SIZE);
        execute(Plans.uploading(input).task("t", GoodRuns::runningSum, input, output), output);
        Plans.requireValues(output, i -> i * (i + 1) / 2, "the execution");
    }

    static void divideByZero() throws TornadoExecutionPlanException {
        offHeapKernel();
        try {
            throw new AssertionError("7 / 0 gave " + 7 / zero);
        } catch (ArithmeticException expected) {
            offHeapKernel();
        }
    }

    /** SIGFPE is left out: a handler of ours shares it between Java and the kernels of a CPU driver. */
    static void signalHandlers() throws TornadoExecutionPlanException, JMException {
        offHeapKernel();
        ObjectName diagnostics = new ObjectName("com.sun.management:type=DiagnosticCommand");
        String report = (String) ManagementFactory.getPlatformMBeanServer().invoke(diagnostics, "vmInfo", null, null);
        for (String signal : List.of("SEGV", "BUS", "ILL", "PIPE", "XFSZ", "USR2", "TERM")) {
            String handler = report.lines().map(String::strip).filter(line -> line.startsWith("SIG" + signal + ":"))
                    .findFirst().orElseThrow();
            boolean shared = signal.equals("SEGV") && handler.contains("libtornado-levelzero");
            Program.require(shared || handler.contains("libjvm"), "the JVM lost " + handler);
        }
    }

    static void everyKindOfTransfer() throws TornadoExecutionPlanException {
        offHeapKernel();
        int[] input = new int[SIZE];
        int[] output = new int[SIZE];
        Arrays.setAll(input, i -> i);
        execute(Plans.uploading((Object) input).task("t", GoodRuns::twiceOnHeap, input, output), output);
        Plans.requireValues(IntArray.fromArray(output), i -> 2 * i, "the execution");
    }

    static void besideAnEmptyPlatform() throws ReflectiveOperationException, TornadoExecutionPlanException {
        Class<?> openCl = Class.forName("uk.ac.manchester.tornado.drivers.opencl.OpenCL");
        boolean found = false;
        for (Object platform : (List<?>) openCl.getMethod("platforms").invoke(null)) {
            found |= ((List<?>) platform.getClass().getMethod("getDevices").invoke(platform)).isEmpty();
        }
        if (!found) {
            throw new Scenarios.Skip("every OpenCL platform here has a device");
        }
        offHeapKernel();
    }

    private static void offHeapKernel() throws TornadoExecutionPlanException {
        IntArray input = Plans.counting(SIZE);
        IntArray output = new IntArray(SIZE);
        execute(Plans.uploading(input).task("t", Kernels::twice, input, output), output);
        Plans.requireValues(output, i -> 2 * i, "the execution");
    }

    private static void execute(TaskGraph graph, Object output) throws TornadoExecutionPlanException {
        try (TornadoExecutionPlan plan = Plans.plan(graph, output, null)) {
            plan.execute();
        }
    }
}
