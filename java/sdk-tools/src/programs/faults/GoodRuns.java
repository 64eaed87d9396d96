package faults;

import common.Program;
import java.util.Arrays;
import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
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
            int devices = (Integer) platform.getClass().getMethod("getNumDevices").invoke(platform);
            Program.require(devices >= 0, "a platform has " + devices + " devices");
            found |= devices == 0;
        }
        if (!found) {
            throw new Scenarios.Skip("every OpenCL platform here has a device");
        }
        offHeapKernel();
    }

    private static void offHeapKernel() throws TornadoExecutionPlanException {
        IntArray input = Plans.counting(SIZE);
        IntArray output = new IntArray(SIZE);
        execute(Plans.uploading(input).task("t", FailedLaunch::twice, input, output), output);
        Plans.requireValues(output, i -> 2 * i, "the execution");
    }

    private static void execute(TaskGraph graph, Object output) throws TornadoExecutionPlanException {
        try (TornadoExecutionPlan plan = Plans.plan(graph, output, null)) {
            plan.execute();
        }
    }
}
