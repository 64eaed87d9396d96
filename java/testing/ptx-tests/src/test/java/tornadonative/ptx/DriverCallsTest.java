package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxSetCurrent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuEventCreateAndRecord;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tornadonative.testkit.Settings;
import tornadonative.testkit.Tags;

/** Bounds the driver calls of the fast path, on the stand-in. Each is microseconds on a GPU. */
@Tag(Tags.ONCE)
class DriverCallsTest {
    /** Warms an execution up, and gives the calls of the next. TornadoVM ends each with two waits. */
    private static Map<String, Long> callsOfExecution(Rig rig, Runnable steps) {
        Runnable execution = () -> {
            cuCtxSetCurrent(rig.context());
            steps.run();
            cuStreamSynchronize(rig.stream);
            cuStreamSynchronize(rig.stream);
        };
        execution.run();
        return StandIn.callsOf(execution);
    }

    @Test
    void aLaunchIsOneCallWhateverItsContextBlockHolds() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.data(0);
                assertEquals(Map.of("cuLaunchKernel", 10L, "cuStreamSynchronize", 1L), callsOfExecution(rig,
                        () -> IntStream.rangeClosed(1, 10).forEach(size -> rig.add(rig.stream, data, size))));
                rig.assertFilled(110, data);
            }
        });
    }

    @Test
    void aSmallTransferIsOneCall() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.data(0);
                OffHeap pinned = rig.pinned(Rig.BYTES);
                assertEquals(Map.of("cuMemcpyHtoDAsync", 2L, "cuMemcpyDtoHAsync", 2L, "cuStreamSynchronize", 1L),
                        callsOfExecution(rig, () -> {
                            rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, pinned.address(), 0, rig.stream));
                            rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, Rig.filled(3), 0, rig.stream));
                            rig.keep(writeArrayDtoHAsync(data, Rig.BYTES, pinned.address(), 0, rig.stream));
                            rig.assertFilled(3, data);
                        }));
            }
        });
    }

    @Test
    void reusingASlotOfTheEventRingIsNoCall() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                byte[][] events = cuLaunchKernel(rig.module, "spin", 1, 1, 1, 1, 1, 1, 0, rig.stream, new byte[16]);
                cuStreamSynchronize(rig.stream);
                assertEquals(Map.of(), StandIn.callsOf(() -> {
                    Rig.waitFor(events);
                    Session.destroy(events);
                }));
            }
        });
    }

    @Test
    void aGraphLaunchIsOneCall() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                byte[] graph = rig.capture(rig.stream, () -> rig.spin(rig.stream, 0));
                assertEquals(Map.of("cuGraphLaunch", 1L, "cuStreamSynchronize", 1L), callsOfExecution(rig, () -> {
                    cuGraphLaunch(graph, rig.stream);
                    rig.keep(cuEventCreateAndRecord(false, rig.stream));
                }));
            }
        });
    }

    @Test
    void pinnedMemoryIsTakenOnlyWhenNeededAndWithinItsLimit() {
        Driver.standInJvm().env(Settings.FAST_PATH, null).env(Settings.PINNED_LIMIT, "4MiB").run(() -> {
            try (Rig rig = new Rig()) {
                rig.add(rig.stream, rig.data(0), 1);
                assertEquals(Session.CONTEXT_BLOCK_BYTES, StandIn.live().get("pinned bytes"));
                byte[] array = new byte[32 << 20];
                long buffer = rig.buffer(array.length);
                Map<String, Long> calls = callsOfExecution(rig,
                        () -> rig.keep(writeArrayHtoDAsync(buffer, array.length, array, 0, rig.stream)));
                assertEquals(32, calls.get("cuMemcpyHtoDAsync"));
                assertFalse(calls.containsKey("cuMemHostAlloc"));
                long pinned = StandIn.live().get("pinned bytes");
                assertTrue(pinned > 1 << 20 && pinned <= 4 << 20, () -> pinned + " bytes");
            }
        }).assertSilent();
    }

    @Test
    void withTheFastPathOffEveryUploadEventAndWaitIsMade() {
        Driver.standInJvm().env(Settings.FAST_PATH, "off").run(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.data(0);
                assertEquals(Map.of("cuMemcpyHtoDAsync", 1L, "cuLaunchKernel", 1L, "cuEventCreate", 4L,
                        "cuEventRecord", 4L, "cuStreamSynchronize", 2L),
                        callsOfExecution(rig, () -> rig.add(rig.stream, data, 1)));
            }
        }).assertSilent();
    }

    @Test
    void theSubmittingThreadIssuesLaunchesThatNobodyWaitsFor() {
        Driver.standInJvm().env(Settings.FAST_PATH, null).env(Settings.SUBMIT_THREAD, "on").run(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.data(0);
                int launches = 0;
                while (StandIn.launchingThreads() < 2) {
                    IntStream.range(0, 100).forEach(task -> rig.add(rig.stream, data, 1));
                    launches += 100;
                }
                while (StandIn.callsSoFar("cuLaunchKernel") < launches) {
                    Thread.yield();
                }
                rig.assertFilled(launches, data);
            }
        }).assertSilent();
    }
}
