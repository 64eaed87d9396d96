package faults;

import common.Program;

/** Runs the scenario that its arguments name. It throws if the outcome is wrong. */
public final class Scenarios {
    /** Thrown when this machine cannot show what a scenario is about. */
    static final class Skip extends RuntimeException {
        private static final long serialVersionUID = 1;

        Skip(String reason) {
            super(reason);
        }
    }

    private Scenarios() {
    }

    public static void main(String[] arguments) throws Exception {
        Program.selectDevice();
        try {
            run(arguments);
            Program.tell("passed", "");
        } catch (Skip skip) {
            Program.tell("skipped", skip.getMessage());
        } catch (Exception | Error failure) {
            Program.tell("failed", failure.toString().replace('\n', ' '));
            failure.printStackTrace();
        }
    }

    private static void run(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "uneven-groups" -> FailedLaunch.unevenGroups(arguments[1]);
            case "required-groups" -> FailedLaunch.requiredGroups(arguments[1]);
            case "guarded-retry" -> Retries.afterRefusedLaunch(arguments[1]);
            case "guarded-fallback" -> Retries.afterFallback();
            case "guarded-tuner" -> Tuning.oneSizeAfterAnother(arguments[1]);
            case "guarded-tuner-prebuilt" -> Tuning.afterTheDriversRefusal();
            case "guarded-changed-in-place" -> Tuning.afterAChangeInPlace();
            case "guarded-exceptions" -> Tuning.catchingExceptions();
            case "guarded-context-kernel-unbuilt" -> Fallbacks.unbuiltKernel();
            case "guarded-context-kernel-uncompiled" -> Fallbacks.uncompiledKernel();
            case "guarded-many-tasks" -> Fallbacks.manyTasks(Integer.parseInt(arguments[1]));
            case "guarded-grid-too-tall" -> ChangedGrids.tooTall();
            case "guarded-grid-uneven" -> ChangedGrids.uneven();
            case "guarded-group-replaced" -> ChangedGrids.replacedGroup();
            case "group-too-large", "guarded-group-too-large" -> ChangedGrids.groupTooLarge();
            case "guarded-out-of-order-chain" -> Ordering.outOfOrderChain(arguments[1]);
            case "guarded-graph-repointed" -> Ordering.repointedGraph();
            case "guarded-graph-regridded" -> Ordering.regriddedGraph();
            case "graph-shares" -> Captures.sharedArray();
            case "graph-unclosed" -> Captures.unclosedPlans();
            case "graph-threads" -> Captures.twoThreads();
            case "guarded-graph-heap" -> Captures.javaHeap();
            case "fault-then-innocent" -> KernelFault.thenAnInnocentPlan();
            case "guarded-profiler-bytes" -> Profiling.bytesOfADownload();
            case "matrix-multiply" -> LargeGroups.matrixMultiply();
            case "many-registers" -> LargeGroups.manyRegisters();
            case "largest-group" -> LargeGroups.lightKernel();
            case "wrong-entry" -> BadPrograms.wrongEntry();
            case "long-build-log" -> BadPrograms.longBuildLog();
            case "build-failure" -> BadPrograms.buildFailure();
            case "sequential-task" -> GoodRuns.sequentialTask();
            case "loops-without-a-round" -> GoodRuns.loopsWithoutARound();
            case "changing-grids" -> GoodRuns.changingGrids();
            case "divide-by-zero" -> GoodRuns.divideByZero();
            case "signal-handlers" -> GoodRuns.signalHandlers();
            case "check-jni" -> GoodRuns.everyKindOfTransfer();
            case "empty-platform" -> GoodRuns.besideAnEmptyPlatform();
            case "profiler" -> Profiling.switchedOnInMidRun();
            case "power" -> Profiling.power();
            case "guarded-consume" -> new Consuming().run(arguments[1]);
            case "guarded-download" -> OnDemand.run(arguments[1]);
            case "guarded-close" -> Memory.close(arguments[1]);
            case "guarded-limit" -> Memory.limit(arguments[1]);
            default -> throw new IllegalArgumentException("no scenario " + arguments[0]);
        }
    }
}
