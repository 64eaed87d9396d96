package benchmark;

import common.Program;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import uk.ac.manchester.tornado.api.common.TornadoDevice;

/** Times the SDK's own benchmarks and examples that are named after the effort, and reports what their checks say. */
public final class SdkPrograms {
    private static final String PACKAGE = "uk.ac.manchester.tornado.";
    private static final int WARM_UPS = 20;

    private final TornadoDevice device = Program.selectDevice();
    private final double effort;
    /** The benchmarks never close their plans, so a driver may hold their arrays, which Java must then not free. */
    private final List<Object> keptAlive = new ArrayList<>();

    private SdkPrograms(double effort) {
        this.effort = effort;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        SdkPrograms programs = new SdkPrograms(Double.parseDouble(arguments[0]));
        for (String name : Arrays.asList(arguments).subList(1, arguments.length)) {
            try {
                Program.tell("result", name + (programs.run(name) ? " right" : " wrong"));
            } catch (ClassNotFoundException absent) {
                Program.tell("skipped", name + " this SDK has no " + absent.getMessage());
            }
        }
        // The tool times a JVM up to this line. For an example, which has the JVM to itself, that is the figure.
        Program.tell("started", "");
    }

    /** Each of these has a check that tells right from wrong. That is sequential Java, so the sizes keep it short. */
    private boolean run(String name) throws ReflectiveOperationException {
        // A benchmark's constructor also takes a number of iterations. It is 1 here, since the sampler does the loop.
        return switch (name) {
            case "sdk-sgemv" -> benchmark(name, "sgemv.SgemvTornado", 1, 1024, 1024);
            case "sdk-sgemm" -> benchmark(name, "sgemm.SgemmTornado", 1, 512, 512);
            case "sdk-dgemm" -> benchmark(name, "dgemm.DgemmTornado", 1, 256, 256);
            case "sdk-black-scholes" -> benchmark(name, "blackscholes.BlackScholesTornado", 1, 8192);
            case "sdk-hilbert" -> benchmark(name, "hilbert.HilbertTornado", 1024, 1);
            case "sdk-monte-carlo" -> benchmark(name, "montecarlo.MonteCarloTornado", 1, 1024);
            case "sdk-add-image" -> benchmark(name, "addImage.AddTornado", 1, 1024, 1024);
            case "sdk-convolve" -> benchmark(name, "convolvearray.ConvolveImageArrayTornado", 1, 1024, 1024, 5);
            case "sdk-dot-image" -> benchmark(name, "dotimage.DotTornado", 1, 1024, 1024);
            case "sdk-vector-add" -> example("VectorAddInt", "Result is correct", "1048576");
            case "sdk-histogram" -> example("kernelcontext.reductions.Histogram", "[PASSED]", "1048576");
            case "sdk-reduction" -> example("kernelcontext.reductions.ReductionsLocalMemory", "is correct");
            default -> throw new IllegalArgumentException("no workload " + name);
        };
    }

    /** Times one iteration of a benchmark after warm-up. */
    private boolean benchmark(String name, String className, Object... sizes) throws ReflectiveOperationException {
        Class<?> type = Class.forName(PACKAGE + "benchmarks." + className);
        Object benchmark = type.getConstructors()[0].newInstance(sizes);
        keptAlive.add(benchmark);
        Method iteration = iterationOf(type);
        type.getMethod("setUp").invoke(benchmark);
        Sampler.report(name, WARM_UPS * effort, Sampler.USUAL_SECONDS * effort,
                step -> nanosOf(iteration, benchmark, device));
        return (Boolean) type.getMethod("validate", TornadoDevice.class).invoke(benchmark, device);
    }

    private static Method iterationOf(Class<?> benchmark) throws NoSuchMethodException {
        try {
            return benchmark.getMethod("runBenchmark", TornadoDevice.class);
        } catch (NoSuchMethodException olderRelease) {
            return benchmark.getMethod("benchmarkMethod", TornadoDevice.class);
        }
    }

    /** Runs all of an example, which is right if it prints {@code success}. */
    private static boolean example(String className, String success, String... arguments)
            throws ReflectiveOperationException {
        PrintStream console = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output));
        try {
            Class.forName(PACKAGE + "examples." + className).getMethod("main", String[].class)
                    .invoke(null, (Object) arguments);
        } finally {
            System.setOut(console);
            console.print(output);
        }
        return output.toString().contains(success);
    }

    private static long nanosOf(Method method, Object target, Object argument) {
        long start = System.nanoTime();
        try {
            method.invoke(target, argument);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(method + " failed", failure);
        }
        return System.nanoTime() - start;
    }
}
