package tornadonative.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.cuda.Rig.BYTES;
import static tornadonative.ptx.OffHeap.PAGE;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphDestroy;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphExecDestroy;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphExecUpdate;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphInstantiate;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamBeginCapture;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamEndCapture;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamIsCapturing;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.getStreamPointer;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.readArrayFromDeviceOffHeap;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostUnregister;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tornadonative.ptx.Driver;
import tornadonative.ptx.OffHeap;
import tornadonative.ptx.Session;
import tornadonative.ptx.StandIn;
import uk.ac.manchester.tornado.drivers.cuda.exceptions.CUDAException;
import uk.ac.manchester.tornado.drivers.ptx.PTXContext;

class GraphTest {
    @Test
    void eachKernelOfAGraphSeesTheContextBlockThatWasPreparedForIt() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.buffer(BYTES);
            OffHeap array = rig.pinned(BYTES);
            long graph = rig.capture(rig.queue, () -> {
                assertTrue(cuStreamIsCapturing(rig.queue));
                writeArrayToDevice(rig.queue, array.address(), 0, false, 0, BYTES, data, null);
                rig.add(rig.queue, data, 1);
                rig.add(rig.queue, data, 20);
                readArrayFromDeviceOffHeap(rig.queue, array.address(), 0, true, 0, BYTES, data, null);
            });
            assertFalse(cuStreamIsCapturing(rig.queue));
            rig.keep(writeArrayToDevice(
                    rig.queue, rig.block.frame().address(), 0, true, 0, 24, rig.block.buffer(), null));
            for (int launch = 1; launch <= 2; launch++) {
                assertEquals(0, cuGraphLaunch(graph, rig.queue));
                clFinish(rig.queue);
                assertEquals(21 * launch, array.bytes().getInt(0));
            }
        }
    }

    @Test
    void anUpdateReplacesWhatAGraphDoes() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.data(0);
            long executable = rig.capture(rig.queue, () -> rig.add(rig.queue, data, 1));
            cuGraphLaunch(executable, rig.queue);
            assertEquals(0, cuGraphExecUpdate(executable, rig.graph(rig.queue, () -> rig.add(rig.queue, data, 20))));
            cuGraphLaunch(executable, rig.queue);
            rig.assertFilled(21, data);
        }
    }

    @Test
    void aGraphThatOutlivesItsPlansQueueHoldsNothing() throws Throwable {
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.data(0);
                long pinnedBytes = StandIn.live().get("pinned bytes");
                long graph;
                try (CudaSession plan = new CudaSession(rig)) {
                    long array = plan.pinned(BYTES).address();
                    long queue = plan.queue();
                    cuStreamBeginCapture(queue, 0);
                    writeArrayToDevice(queue, array, 0, false, 0, BYTES, data, null);
                    long captured = cuStreamEndCapture(queue);
                    graph = cuGraphInstantiate(captured);
                    rig.onClose(() -> cuGraphExecDestroy(graph));
                    cuGraphDestroy(captured);
                    cuGraphLaunch(graph, queue);
                }
                assertEquals(pinnedBytes, StandIn.live().get("pinned bytes"));
                assertThrowsMentioning(IllegalArgumentException.class, () -> cuGraphLaunch(graph, rig.queue), "closed");
            }
        });
    }

    /** TornadoVM unregisters a freed array only when another gets its address, and keeps an unclosed plan's graph. */
    @ParameterizedTest(name = "pages of the new array: {0}")
    @ValueSource(ints = {1, 2})
    void aGraphCopiesTheNewArrayAtTheAddressOfOneThatAnOlderGraphCopied(int pages) throws Exception {
        try (Rig rig = new Rig()) {
            OffHeap memory = rig.pageable(3 * PAGE);
            int offset = (int) (-memory.address() & PAGE - 1);
            long address = memory.address() + offset;
            long old = rig.buffer(PAGE);
            assertEquals(0, cuMemHostRegister(rig.context, address, PAGE));
            captureUpload(rig, address, PAGE, old);
            assertEquals(0, StandIn.replacePages(address, PAGE));

            long data = rig.buffer(pages * PAGE);
            assertEquals(0, cuMemHostUnregister(rig.context, address));
            cuMemHostRegister(rig.context, address, pages * PAGE);
            rig.onClose(() -> cuMemHostUnregister(rig.context, address));
            memory.bytes().putInt(offset, 5);
            cuGraphLaunch(captureUpload(rig, address, pages * PAGE, data), rig.queue);
            assertEquals(5, rig.read(rig.queue, data, 1)[0]);
        }
    }

    /** Closing any plan unregisters every array, and a later plan registers its own again. */
    @Test
    void aRunningGraphSurvivesItsArrayBeingRegisteredAgain() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.buffer(BYTES);
            OffHeap array = rig.pageable(BYTES);
            assertEquals(0, cuMemHostRegister(rig.context, array.address(), BYTES));
            long graph = captureUpload(rig, array.address(), BYTES, data);
            assertEquals(0, cuMemHostUnregister(rig.context, array.address()));
            for (int value = 1; value <= 2; value++) {
                array.bytes().putInt(0, value);
                cuGraphLaunch(graph, rig.queue);
                cuMemHostRegister(rig.context, array.address(), BYTES);
                assertEquals(value, rig.read(rig.queue, data, 1)[0]);
            }
        }
    }

    @Test
    void aGraphIsCapturedAgainOnceForEachNewPinningAndKeepsItsKernels() throws Throwable {
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                long data = rig.buffer(BYTES);
                OffHeap array = rig.pageable(BYTES);
                assertEquals(0, cuMemHostRegister(rig.context, array.address(), BYTES));
                long captured = rig.graph(rig.queue, () -> {
                    writeArrayToDevice(rig.queue, array.address(), 0, false, 0, BYTES, data, null);
                    rig.add(rig.queue, data, 1);
                    rig.add(rig.queue, data, 20);
                    readArrayFromDeviceOffHeap(rig.queue, array.address(), 0, true, 0, BYTES, data, null);
                });
                assertEquals(0, cuMemHostUnregister(rig.context, array.address()));
                long before = StandIn.callsSoFar("cuStreamBeginCapture");
                cuMemHostRegister(rig.context, array.address(), BYTES);
                long graph = cuGraphInstantiate(captured);
                rig.onClose(() -> cuGraphExecDestroy(graph));
                for (int launch = 1; launch <= 4; launch++) {
                    if (launch == 3) {
                        cuMemHostRegister(rig.context, array.address(), BYTES);
                    }
                    cuGraphLaunch(graph, rig.queue);
                    clFinish(rig.queue);
                    assertEquals(21 * launch, array.bytes().getInt(0));
                }
                assertEquals(before + 2, StandIn.callsSoFar("cuStreamBeginCapture"));
            }
        });
    }

    @Test
    void aGraphThatALibraryMayHaveJoinedIsRefusedOnceItsArrayIsPinnedAnew() throws Exception {
        try (CudaSession context = new CudaSession(Rig.gpu(0)); Rig rig = new Rig(context)) {
            long data = rig.buffer(BYTES);
            OffHeap array = rig.pageable(BYTES);
            assertEquals(0, cuMemHostRegister(rig.context, array.address(), BYTES));
            getStreamPointer(rig.queue);
            long graph = captureUpload(rig, array.address(), BYTES, data);
            // A slice of a registered array does not make it change hands.
            cuMemHostRegister(rig.context, array.address() + 8, 8);
            assertEquals(0, cuGraphLaunch(graph, rig.queue));

            assertEquals(0, cuMemHostUnregister(rig.context, array.address()));
            cuMemHostRegister(rig.context, array.address(), BYTES);
            assertThrowsMentioning(IllegalArgumentException.class, () -> cuGraphLaunch(graph, rig.queue),
                    "library tasks", "arrays of its own");
        }
    }

    /** Nobody can tell whether the graph's array is alive, and its page cannot be pinned anew. */
    @ParameterizedTest(name = "its array was freed: {0}")
    @ValueSource(booleans = {false, true})
    void aNewArrayOnThePageOfSuchAGraphsArrayIsCopiedAndSparesTheGraph(boolean wasFreed) throws Exception {
        try (CudaSession context = new CudaSession(Rig.gpu(0));
                Rig old = new Rig(context); Rig rig = new Rig(context)) {
            OffHeap memory = old.pageable(2 * PAGE);
            int offset = (int) (-memory.address() & PAGE - 1);
            long address = memory.address() + offset;
            long oldData = old.buffer(BYTES);
            assertEquals(0, cuMemHostRegister(old.context, address, BYTES));
            old.onClose(() -> cuMemHostUnregister(old.context, address));
            getStreamPointer(old.queue);
            long oldGraph = captureUpload(old, address, BYTES, oldData);
            if (wasFreed) {
                assertEquals(0, StandIn.replacePages(address, PAGE));
            }

            long data = rig.buffer(BYTES);
            cuMemHostRegister(rig.context, address + BYTES, BYTES);
            rig.onClose(() -> cuMemHostUnregister(rig.context, address + BYTES));
            long graph = captureUpload(rig, address + BYTES, BYTES, data);
            for (int value = 1; value <= 2; value++) {
                memory.bytes().putInt(offset + BYTES, value);
                cuGraphLaunch(graph, rig.queue);
                assertEquals(value, rig.read(rig.queue, data, 1)[0]);
            }
            if (!wasFreed) {
                memory.bytes().putInt(offset, 9);
                cuGraphLaunch(oldGraph, old.queue);
                assertEquals(9, old.read(old.queue, oldData, 1)[0]);
            }
        }
    }

    @Test
    void aGraphOutlivesThePinningThatThePtxLibraryMadeForItsArray() throws Exception {
        try (Rig rig = new Rig(); Session ptx = new Session(Driver.context())) {
            OffHeap memory = rig.pageable(BYTES);
            long address = memory.address();
            long data = rig.buffer(BYTES);
            assertEquals(0, PTXContext.cuMemHostRegister(ptx.context(), address, BYTES));
            cuMemHostRegister(rig.context, address, BYTES);
            long graph = captureUpload(rig, address, BYTES, data);
            // The second registration has the array pinned anew.
            List<Runnable> changes = List.of(() -> { },
                    () -> PTXContext.cuMemHostRegister(ptx.context(), address, BYTES),
                    () -> PTXContext.cuMemHostUnregister(ptx.context(), address));
            for (int step = 0; step < changes.size(); step++) {
                changes.get(step).run();
                memory.bytes().putInt(0, step + 1);
                cuGraphLaunch(graph, rig.queue);
                assertEquals(step + 1, rig.read(rig.queue, data, 1)[0]);
            }
        }
    }

    private static long captureUpload(Rig rig, long address, int size, long buffer) throws CUDAException {
        return rig.capture(rig.queue, () -> writeArrayToDevice(rig.queue, address, 0, false, 0, size, buffer, null));
    }

    @Test
    void aJavaArrayCannotBeCaptured() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.data(0);
            assertThrowsMentioning(IllegalArgumentException.class,
                    () -> rig.graph(rig.queue, () -> rig.upload(rig.queue, data, 1, false)), "off-heap", "guard");
        }
    }
}
