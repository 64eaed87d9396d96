package tornadonative.ptx;

import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxCreate;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxDestroy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tornadonative.testkit.ChildJvm;
import tornadonative.testkit.Project;
import tornadonative.testkit.Scenario;
import tornadonative.testkit.Settings;

/** Chooses the driver: NVIDIA's where there is a GPU, unless {@code -Dtests.cuda=stand-in}; else the stand-in. */
public final class Driver {
    public static final boolean HAS_GPU =
            Files.exists(Path.of("/dev/nvidiactl")) || Files.exists(Path.of("/usr/lib/wsl/lib/libcuda.so.1"));
    public static final boolean IS_STAND_IN = !HAS_GPU || "stand-in".equals(System.getProperty("tests.cuda"));
    public static final boolean IS_FAST = Settings.fastPath();

    private static long sharedContext;

    private Driver() {
    }

    public static Path standIn() {
        return Project.standIn("cuda_stand_in");
    }

    /** To be called before either CUDA library is loaded. */
    public static void choose() {
        if (IS_STAND_IN) {
            System.setProperty("tornado.native.cuda.library", standIn().toString());
            System.getProperties().putIfAbsent("tornado.native.nvml.library",
                    Project.standIn("nvml_stand_in").toString());
        }
    }

    public static synchronized List<Gpu> gpus() {
        choose();
        return Gpu.all();
    }

    /** A context on the first GPU, which tests share because a real one is slow to make. */
    public static synchronized long context() {
        if (sharedContext == 0) {
            sharedContext = cuCtxCreate(gpus().get(0).id());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cuCtxDestroy(sharedContext)));
        }
        return sharedContext;
    }

    /** A JVM that uses the stand-in, whatever this machine has. */
    public static ChildJvm standInJvm() {
        return new ChildJvm().property("tests.cuda", "stand-in");
    }

    /** Runs a scenario that needs the stand-in's counts, faults or second GPU. */
    public static void onStandIn(Scenario scenario) throws Throwable {
        if (IS_STAND_IN) {
            scenario.run();
        } else {
            standInJvm().run(scenario);
        }
    }

    /** Likewise, with the fast path on even if this JVM has it off. */
    public static void onStandInsFastPath(Scenario scenario) throws Throwable {
        if (IS_FAST) {
            onStandIn(scenario);
        } else {
            standInJvm().env(Settings.FAST_PATH, null).run(scenario);
        }
    }
}
