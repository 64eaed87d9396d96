package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tornadonative.ptx.OffHeap.PAGE;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemAlloc;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemFree;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventQuery;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuStreamWaitEvent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuModuleLoadData;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuModuleUnload;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuCreateStream;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuDestroyStream;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuEventCreateAndRecord;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphExecDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuRecordEventOnStream;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamBeginCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamEndCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamWaitEventOnStream;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GraphTest {
    private static final int ILLEGAL_STATE = 401;
    private static final int RING_SIZE = 1024;

    @AutoClose
    private final Rig rig = new Rig();
    private final long data = rig.data(0);
    private final OffHeap in = rig.pinned(Rig.BYTES);
    private final OffHeap out = rig.pinned(Rig.BYTES);

    private void assertReplayAdds(int added, byte[] graph) {
        for (int input : new int[] {1000, 2000}) {
            in.bytes().asIntBuffer().put(Rig.filled(input));
            cuGraphLaunch(graph, rig.stream);
            Rig.waitFor(rig.keep(cuEventCreateAndRecord(false, rig.stream)));
            assertArrayEquals(Rig.filled(input + added), Rig.ints(out));
        }
    }

    private byte[] captureRoundTrip(Runnable tasks) {
        return rig.capture(rig.stream, () -> {
            rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, in.address(), 0, rig.stream));
            tasks.run();
            rig.keep(writeArrayDtoH(data, Rig.BYTES, out.address(), 0, rig.stream));
        });
    }

    @Test
    void aGraphUsesTheCallersMemoryAndTheBlockAsTheyAreAtEachLaunch() {
        rig.add(rig.stream, data, 1);
        rig.add(rig.stream, data, 2);
        byte[] graph = captureRoundTrip(() -> rig.addBlock(rig.stream, data));
        assertArrayEquals(Rig.filled(0), Rig.ints(out));
        assertReplayAdds(2, graph);
        rig.uploadBlock(rig.stream, 7);
        assertReplayAdds(7, graph);
    }

    @Test
    void streamsForkAndJoinAsInAConcurrentPlan() {
        byte[] uploads = rig.stream();
        byte[] compute = rig.stream();
        byte[][] earlier = rig.uploadBlock(uploads, 5);
        byte[] graph = rig.capture(rig.stream, () -> {
            order(rig.stream, uploads);
            order(rig.stream, compute);
            cuStreamWaitEvent(compute, earlier[1]);
            rig.spin(uploads, 10);
            cuStreamWaitEvent(compute, rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, in.address(), 0, uploads))[1]);
            cuStreamWaitEvent(rig.stream, rig.addBlock(compute, data)[1]);
            rig.keep(writeArrayDtoHAsync(data, Rig.BYTES, out.address(), 0, rig.stream));
            order(uploads, rig.stream);
            order(compute, rig.stream);
        });
        assertReplayAdds(5, graph);
        // The graph is captured again, on one stream.
        cuMemHostRegister(rig.context(), in.address(), in.size());
        assertReplayAdds(5, graph);
        rig.add(compute, data, 1);
        rig.assertFilled(2006, data, compute);
    }

    private void order(byte[] first, byte[] then) {
        byte[] event = cuRecordEventOnStream(first);
        rig.onClose(() -> cuEventDestroy(event));
        cuStreamWaitEventOnStream(then, event);
    }

    @Test
    void aCaptureLongerThanTheEventRingSurvivesAnotherThreadsTransfers() {
        rig.uploadBlock(rig.stream, 1);
        List<byte[][]> ring = new ArrayList<>();
        IntStream.range(0, RING_SIZE).forEach(slot -> ring.add(rig.addBlock(rig.stream, data)));
        assertReplayAdds(1500, captureRoundTrip(() -> {
            for (int task = 0; task < 1500; task++) {
                Rig.waitFor(ring.get(task));
                ring.add(rig.addBlock(rig.stream, data));
                if (task % 500 == 0) {
                    assertEquals(0, cuEventQuery(ring.get(task)[1]));
                    assertDoesNotThrow(() -> Rig.onAnotherThread(GraphTest::runAnotherPlan).get());
                }
            }
        }));
    }

    private static Void runAnotherPlan() {
        try (Rig other = new Rig()) {
            other.keep(writeArrayHtoD(other.buffer(8 << 20), 8 << 20, new byte[8 << 20], 0, other.stream));
            long sums = other.data(0);
            other.add(other.stream, sums, 41);
            other.add(other.stream, sums, 43);
            other.assertFilled(84, sums);
        }
        return null;
    }

    @Test
    void aGraphKeepsItsBuffersAndModules() {
        long scratch = cuMemAlloc(rig.context(), Rig.BYTES);
        byte[] module = cuModuleLoadData(Session.resource("/kernels.ptx"));
        rig.uploadBlock(rig.stream, 3);
        byte[] graph = rig.capture(rig.stream, () -> {
            rig.keep(writeArrayHtoDAsync(scratch, Rig.BYTES, in.address(), 0, rig.stream));
            rig.keep(cuLaunchKernel(module, "add_context", 1, 1, 1, Rig.COUNT, 1, 1, 0, rig.stream,
                    Session.arguments(rig.block, scratch)));
            rig.keep(writeArrayDtoH(scratch, Rig.BYTES, out.address(), 0, rig.stream));
        });
        cuMemFree(rig.context(), scratch);
        cuModuleUnload(module);
        assertReplayAdds(3, graph);
    }

    @Test
    void aGraphOutlivesThePlanThatRegisteredItsArrays() {
        rig.uploadBlock(rig.stream, 3);
        byte[] graph = captureRoundTrip(() -> rig.addBlock(rig.stream, data));
        assertEquals(0, cuMemHostUnregister(rig.context(), in.address()));
        assertReplayAdds(3, graph);

        cuGraphExecDestroy(graph);
        assertEquals(0, cuMemHostRegister(rig.context(), in.address(), in.size()));
    }

    /** The PTX backend registers a new array without unregistering the freed one of a plan that was never closed. */
    @Test
    void graphsCopyTheNewPagesOfAnAddressThatIsRegisteredAgain() {
        OffHeap memory = rig.pageable(2 * PAGE);
        int offset = (int) (-memory.address() & PAGE - 1);
        long address = memory.address() + offset;
        Runnable upload = () -> rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, address, 0, rig.stream));
        assertEquals(0, cuMemHostRegister(rig.context(), address, PAGE));
        rig.onClose(() -> cuMemHostUnregister(rig.context(), address));
        byte[] older = rig.capture(rig.stream, upload);
        assertEquals(0, StandIn.replacePages(address, PAGE));

        cuMemHostRegister(rig.context(), address, PAGE);
        int value = 5;
        for (byte[] graph : List.of(rig.capture(rig.stream, upload), older)) {
            memory.bytes().asIntBuffer().put(offset / Integer.BYTES, Rig.filled(++value));
            cuGraphLaunch(graph, rig.stream);
            rig.assertFilled(value, data);
        }
    }

    @Test
    void aJavaArrayCannotBeCapturedAndSpoilsNoOtherPlan() {
        byte[] stream = cuCreateStream();
        assertEquals(0, cuStreamBeginCapture(stream, 0));
        assertThrowsMentioning(IllegalArgumentException.class,
                () -> writeArrayDtoH(data, Rig.BYTES, Rig.filled(1), 0, stream), "Java array", "off-heap");
        rig.assertFilled(0, data);
        cuDestroyStream(stream);
        runAnotherPlan();
    }

    @Test
    void aCaptureWithAFailedStepGivesNoGraph() {
        assertEquals(0, cuStreamBeginCapture(rig.stream, 0));
        assertThrows(IllegalStateException.class, () -> rig.launch(rig.stream, "absent", 1));
        assertThrowsMentioning(IllegalStateException.class, () -> cuStreamEndCapture(rig.stream), "absent");
    }

    @Test
    void misuseIsReported() {
        assertThrowsMentioning(IllegalArgumentException.class, () -> cuStreamEndCapture(rig.stream), "no capture");
        assertThrows(IllegalArgumentException.class, () -> cuStreamBeginCapture(rig.stream, 3));
        assertEquals(0, cuStreamBeginCapture(rig.stream, 0));
        assertEquals(ILLEGAL_STATE, cuStreamBeginCapture(rig.stream, 0));
    }

    @Test
    void aForkThatIsNeverJoinedIsReported() {
        byte[] forked = rig.stream();
        assertEquals(0, cuStreamBeginCapture(rig.stream, 0));
        order(rig.stream, forked);
        rig.spin(forked, 0);
        assertThrowsMentioning(IllegalStateException.class, () -> cuStreamEndCapture(rig.stream), "UNJOINED (904)");
        rig.assertFilled(0, data, forked);
    }
}
