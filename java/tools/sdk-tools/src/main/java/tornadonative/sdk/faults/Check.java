package tornadonative.sdk.faults;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import tornadonative.sdk.Backend;

/**
 * One JVM's worth of checking. The scenario, in src/programs/faults, judges what it can see from Java; the rule judges
 * what the JVM printed.
 *
 * @param scenario the scenario's name, and its argument after a slash
 * @param recovery whether TornadoVM may answer an exception by rerunning the graph as sequential Java
 */
record Check(String scenario, boolean recovery, Set<Backend> backends, OutputRule rule) {
    private static final Set<Backend> ALL = EnumSet.allOf(Backend.class);
    private static final Set<Backend> OPENCL = EnumSet.of(Backend.OPENCL);
    private static final Set<Backend> OPENCL_AND_CUDA = EnumSet.of(Backend.OPENCL, Backend.CUDA);
    private static final Set<Backend> OPENCL_AND_PTX = EnumSet.of(Backend.OPENCL, Backend.PTX);
    private static final Set<Backend> PTX_AND_CUDA = EnumSet.of(Backend.PTX, Backend.CUDA);
    private static final Set<Backend> ALL_BUT_CUDA = EnumSet.complementOf(EnumSet.of(Backend.CUDA));
    private static final Set<Backend> ALL_BUT_SPIRV = EnumSet.of(Backend.OPENCL, Backend.PTX, Backend.CUDA);
    private static final Set<Backend> OPENCL_AND_SPIRV = EnumSet.complementOf(EnumSet.of(Backend.PTX, Backend.CUDA));

    static List<Check> all() {
        List<Check> checks = new ArrayList<>();
        for (boolean recovery : List.of(true, false)) {
            for (String mode : List.of("plain", "intra-plan", "concurrent-devices")) {
                // On PTX, TornadoVM rounds an uneven grid down before any library sees it. On CUDA it is rounded up.
                checks.add(new Check("uneven-groups/" + mode, recovery, OPENCL_AND_SPIRV, OutputRule.ANY));
                checks.add(new Check("required-groups/" + mode, recovery, ALL_BUT_SPIRV, OutputRule.ANY));
            }
            checks.add(new Check("uneven-groups/new-threads", recovery, OPENCL_AND_SPIRV, OutputRule.ANY));
            checks.add(new Check("guarded-retry/new-threads", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-retry/new-plans", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-tuner/one-thread", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-tuner/new-threads", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-tuner/handed-over", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-tuner-prebuilt", recovery, ALL_BUT_SPIRV, OutputRule.ANY));
            checks.add(new Check("guarded-changed-in-place", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("guarded-exceptions", recovery, ALL, OutputRule.ANY));
            // A plan's compiler flags never reach the CUDA backend.
            checks.add(new Check("guarded-context-kernel-unbuilt", recovery, OPENCL_AND_PTX, OutputRule.ANY));
            checks.add(new Check("guarded-group-replaced", recovery, ALL, OutputRule.ANY));
            checks.add(new Check("group-too-large", recovery, PTX_AND_CUDA, OutputRule.ANY));
            // With recovery off, the PTX backend drops the reason why the later plan gets no memory.
            checks.add(new Check("fault-then-innocent", recovery, recovery ? PTX_AND_CUDA : EnumSet.of(Backend.CUDA),
                    OutputRule.ANY));
            checks.add(new Check("matrix-multiply", recovery, ALL_BUT_SPIRV, OutputRule.ANY));
            checks.add(new Check("many-registers", recovery, OPENCL, OutputRule.ANY));
            checks.add(new Check("wrong-entry", recovery, ALL_BUT_SPIRV, OutputRule.ANY));
            checks.add(new Check("long-build-log", recovery, OPENCL_AND_CUDA, OutputRule.WHOLE_BUILD_LOG_KEPT));
            checks.add(new Check("build-failure", recovery, ALL_BUT_SPIRV, OutputRule.LOGS_EXPECTED_WORDS));
            checks.add(new Check("sequential-task", recovery, ALL, OutputRule.SILENT));
        }
        checks.add(new Check("guarded-fallback", true, ALL, OutputRule.ANY));
        checks.add(new Check("guarded-context-kernel-uncompiled", true, ALL, OutputRule.ANY));
        checks.add(new Check("guarded-many-tasks/90", true, ALL, OutputRule.ANY));
        // With recovery on, these could pass as sequential Java without reaching the device.
        checks.add(new Check("guarded-many-tasks/600", false, ALL, OutputRule.ANY));
        checks.add(new Check("guarded-grid-too-tall", false, ALL, OutputRule.ANY));
        checks.add(new Check("guarded-grid-uneven", false, ALL_BUT_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-group-too-large", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-out-of-order-chain/queue", false, ALL_BUT_SPIRV, OutputRule.ANY));
        checks.add(new Check("guarded-out-of-order-chain/streams", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-graph-repointed", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-graph-regridded", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("graph-shares", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("graph-unclosed", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("graph-threads", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-graph-heap", false, PTX_AND_CUDA, OutputRule.ANY));
        checks.add(new Check("guarded-profiler-bytes", false, ALL_BUT_SPIRV, OutputRule.ANY));
        checks.add(new Check("largest-group", false, ALL_BUT_SPIRV, OutputRule.ANY));
        checks.add(new Check("sequential-task/dependencies", false, ALL_BUT_SPIRV, OutputRule.SILENT));
        checks.add(new Check("loops-without-a-round", false, ALL, OutputRule.ANY));
        checks.add(new Check("changing-grids", false, ALL, OutputRule.ANY));
        checks.add(new Check("divide-by-zero", false, ALL, OutputRule.SILENT));
        checks.add(new Check("check-jni", false, ALL, OutputRule.SILENT));
        checks.add(new Check("signal-handlers", false, ALL, OutputRule.SILENT));
        checks.add(new Check("empty-platform", false, OPENCL, OutputRule.SILENT));
        // The SPIR-V backend leaves array uploads out of its profile, on any library.
        checks.add(new Check("profiler", false, ALL_BUT_SPIRV, OutputRule.ANY));
        checks.add(new Check("power", false, ALL_BUT_SPIRV, OutputRule.ANY));
        addChecksOfPlans(checks);
        return checks;
    }

    private static void addChecksOfPlans(List<Check> checks) {
        for (String scenario : List.of("consume/after-other-graph", "consume/from-two", "consume/in-one-execution",
                "consume/too-early", "consume/reductions", "download/other-graph", "download/range",
                "download/batches", "download/batch-indexes", "download/heap-batches", "download/reduction",
                "download/uneven-reduction", "close/every-graph", "close/other-plan", "close/after-no-memory",
                "limit/cap", "limit/largest-buffer", "limit/plan")) {
            checks.add(new Check("guarded-" + scenario, false, ALL, OutputRule.ANY));
        }
        checks.add(new Check("guarded-consume/too-early", true, ALL, OutputRule.ANY));
        checks.add(new Check("guarded-close/captured-graphs", false, EnumSet.of(Backend.PTX, Backend.CUDA),
                OutputRule.ANY));
    }

    String name() {
        return scenario + (recovery ? "/recovery-on" : "/recovery-off");
    }

    /** The others run without the guard, so that they see what the libraries do by themselves. */
    boolean needsGuard() {
        return scenario.startsWith("guarded-");
    }

    List<String> flags() {
        List<String> flags = new ArrayList<>(recovery ? List.of() : List.of("-Dtornado.recover.bailout=False"));
        if (scenario.matches("guarded-(close|limit)/.*")) {
            flags.add("-Dtornado.device.memory=32MB");
        }
        if (scenario.equals("check-jni")) {
            // The second flag drops the report on signal handlers, which have a check of their own.
            flags.addAll(List.of("-Xcheck:jni", "-XX:+AllowUserSignalHandlers"));
        }
        if (scenario.endsWith("/dependencies")) {
            flags.add("-Dtornado.vm.deps=true");
        }
        if (scenario.equals("guarded-out-of-order-chain/queue")) {
            flags.addAll(List.of("-Dtornado.vm.deps=true", "-Dtornado.ooo-execution.enable=true"));
        }
        if (scenario.equals("guarded-exceptions")) {
            flags.add("-Dtornado.native.throw=exception");
        }
        return flags;
    }

    List<String> program() {
        return List.of(("faults.Scenarios/" + scenario).split("/"));
    }
}
