package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.tornadoCUDAEventsSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphExecDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphInstantiate;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamBeginCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamEndCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** What an execution plan has: a stream, the test kernels, and a context block. */
final class Rig extends Session {
    /** The ints in a data buffer, and the threads of a launch on one. */
    static final int COUNT = 64;
    static final int BYTES = COUNT * Integer.BYTES;
    static final long NOT_READY = 600;

    final byte[] stream = stream();
    final byte[] module = module(resource("/kernels.ptx"));
    final long block = buffer(CONTEXT_BLOCK_BYTES);
    private final OffHeap blockSource = pinned(CONTEXT_BLOCK_BYTES);

    Rig() {
        this(Driver.context());
    }

    Rig(long context) {
        super(context);
    }

    @Override
    protected OffHeap allocate(int size) {
        return OffHeap.allocateApart(size);
    }

    static int[] filled(int value) {
        int[] values = new int[COUNT];
        Arrays.fill(values, value);
        return values;
    }

    static int[] ints(OffHeap memory) {
        int[] values = new int[memory.size() / Integer.BYTES];
        memory.bytes().asIntBuffer().get(values);
        return values;
    }

    /** Destroys the events when the rig is closed. */
    byte[][] keep(byte[][] events) {
        onClose(() -> destroy(events));
        return events;
    }

    /** A buffer whose every int is {@code value}. */
    long data(int value) {
        long buffer = buffer(BYTES);
        keep(writeArrayHtoD(buffer, BYTES, filled(value), 0, stream));
        return buffer;
    }

    void assertFilled(int expected, long buffer, byte[] on) {
        int[] values = new int[COUNT];
        keep(writeArrayDtoH(buffer, BYTES, values, 0, on));
        assertArrayEquals(filled(expected), values);
    }

    void assertFilled(int expected, long buffer) {
        assertFilled(expected, buffer, stream);
    }

    /** The calls that pin memory so far. The rig's own may be postponed until its first use, so this uses it. */
    long pinsSoFar() {
        uploadBlock(stream, 0);
        return StandIn.callsSoFar("cuMemHostRegister");
    }

    /** As TornadoVM 5 does it: from pinned memory that the next upload overwrites without waiting. */
    byte[][] uploadBlock(byte[] on, long value) {
        blockSource.bytes().putLong(0, value);
        return keep(writeArrayHtoDAsync(block, CONTEXT_BLOCK_BYTES, blockSource.address(), 0, on));
    }

    byte[][] launch(byte[] on, String kernel, int threads, long... arguments) {
        return keep(cuLaunchKernel(module, kernel, 1, 1, 1, threads, 1, 1, 0, on, arguments(arguments)));
    }

    /** Adds whatever the context block holds. */
    byte[][] addBlock(byte[] on, long data) {
        return launch(on, "add_context", COUNT, block, data);
    }

    /** One task, as TornadoVM runs it. */
    byte[][] add(byte[] on, long data, int value) {
        uploadBlock(on, value);
        return addBlock(on, data);
    }

    byte[][] spin(byte[] on, int millis) {
        return launch(on, "spin", 1, block, millis);
    }

    /** Captures what {@code work} queues, and gives the executable graph. */
    byte[] capture(byte[] on, Runnable work) {
        assertEquals(0, cuStreamBeginCapture(on, 0));
        work.run();
        byte[] graph = cuStreamEndCapture(on);
        byte[] executable = cuGraphInstantiate(graph);
        cuGraphDestroy(graph);
        onClose(() -> cuGraphExecDestroy(executable));
        return executable;
    }

    static void waitFor(byte[][] events) {
        tornadoCUDAEventsSynchronize(new byte[][] {events[1]});
    }

    static <T> FutureTask<T> onAnotherThread(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
