package faults;

import common.Program;
import java.io.IOException;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** A launch that the driver refuses, between two good tasks, executed three times and then put right. */
final class FailedLaunch {
    private static final int EXECUTIONS = 3;
    private static final Pattern POSITIVE_NUMBER = Pattern.compile("(?<![-\\w.])[1-9]\\d{0,8}\\b");

    /** Adds the task "t", which computes {@code out[i] = in[i] + 1}. */
    private interface Middle {
        void addTo(TaskGraph graph, IntArray in, IntArray out) throws IOException;
    }

    private final String mode;
    private final Middle middle;
    private final IntArray input;
    private final IntArray result;

    private FailedLaunch(String mode, int size, Middle middle) {
        this.mode = mode;
        this.middle = middle;
        input = Plans.counting(size);
        result = new IntArray(size);
    }

    static void addOne(KernelContext context, IntArray in, IntArray out) {
        out.set(context.globalIdx, in.get(context.globalIdx) + 1);
    }

    static void twice(IntArray in, IntArray out) {
        for (@Parallel int i = 0; i < in.getSize(); i++) {
            out.set(i, 2 * in.get(i));
        }
    }

    static void unevenGroups(String mode) throws IOException, TornadoExecutionPlanException {
        Middle task = (graph, in, out) -> graph.task("t", FailedLaunch::addOne, new KernelContext(), in, out);
        new FailedLaunch(mode, 1000, task).run(64, message -> {
            Plans.requireMention(message, "addOne", "1000", "64");
            return POSITIVE_NUMBER.matcher(message).results().mapToInt(number -> Integer.parseInt(number.group()))
                    .filter(size -> size > 1 && size < 1000 && 1000 % size == 0).findFirst()
                    .orElseThrow(() -> new AssertionError("the exception names no size that fits: " + message));
        });
    }

    static void requiredGroups(String mode) throws IOException, TornadoExecutionPlanException {
        // On PTX, TornadoVM itself corrects a group that is larger than the kernel allows.
        int required = Plans.onPtx() ? 64 : 8;
        int given = Plans.onPtx() ? 8 : 64;
        String source = Plans.addOneKernel("fixed", required);
        Middle task = (graph, in, out) -> Plans.addPrebuilt(graph, "fixed", source, in, out);
        new FailedLaunch(mode, 1024, task).run(given, message -> {
            Plans.requireMention(message, "fixed", Integer.toString(given), Integer.toString(required));
            return required;
        });
    }

    /** {@code remedy} checks the first exception's message and gives the local size that it recommends. */
    private void run(int badLocalSize, ToIntFunction<String> remedy) throws IOException, TornadoExecutionPlanException {
        TornadoExecutionPlan failing = plan(badLocalSize);
        int goodLocalSize = remedy.applyAsInt(Plans.failureOf(failing)
                .orElseThrow(() -> new AssertionError("the first execution returned normally")));
        for (int execution = 2; execution <= EXECUTIONS; execution++) {
            if (Plans.failureOf(failing).isEmpty()) {
                requireRight("execution " + execution);
            }
        }
        runFresh(goodLocalSize, "a fresh plan beside the failed one");
        failing.close();
        runFresh(goodLocalSize, "a fresh plan after closing the failed one");
    }

    private void runFresh(int localSize, String when) throws IOException, TornadoExecutionPlanException {
        FailedLaunch fresh = new FailedLaunch(mode, input.getSize(), middle);
        try (TornadoExecutionPlan plan = fresh.plan(localSize)) {
            String failure = Plans.failureOf(plan).orElse(null);
            Program.require(failure == null, when + " threw " + failure);
            fresh.requireRight(when);
        }
    }

    private void requireRight(String when) {
        Plans.requireValues(result, i -> 2 * (2 * i + 1), when);
    }

    private TornadoExecutionPlan plan(int localSize) throws IOException {
        IntArray doubled = new IntArray(input.getSize());
        IntArray incremented = new IntArray(input.getSize());
        TaskGraph graph = Plans.uploading(input).task("before", FailedLaunch::twice, input, doubled);
        middle.addTo(graph, doubled, incremented);
        graph.task("after", FailedLaunch::twice, incremented, result);
        TornadoExecutionPlan plan = Plans.plan(graph, result, Plans.grid(input.getSize(), localSize));
        switch (mode) {
            case "intra-plan" -> plan.withIntraPlanConcurrency();
            case "concurrent-devices" -> plan.withConcurrentDevices();
            default -> Program.require(mode.equals("plain"), "no mode " + mode);
        }
        return plan;
    }
}
