package tornadonative.ptx;

import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxSetCurrent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemAlloc;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemFree;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuModuleLoadDataEx;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuModuleUnload;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuCreateStream;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuDestroyStream;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;

/** Makes things in a context, for one thread, and releases them all when it is closed. */
public class Session implements AutoCloseable {
    /** The size of the block of global sizes that is every TornadoVM kernel's first argument. */
    public static final int CONTEXT_BLOCK_BYTES = 24;

    private final long context;
    private final Deque<Runnable> releases = new ArrayDeque<>();

    public Session(long context) {
        this.context = context;
        cuCtxSetCurrent(context);
    }

    public static byte[] resource(String name) {
        try (InputStream resource = Session.class.getResourceAsStream(name)) {
            return resource.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A kernel's arguments, in TornadoVM's slots of 8 bytes. */
    public static byte[] arguments(long... values) {
        ByteBuffer slots = ByteBuffer.allocate(values.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        slots.asLongBuffer().put(values);
        return slots.array();
    }

    public static void destroy(byte[][] events) {
        cuEventDestroy(events[0]);
        cuEventDestroy(events[1]);
    }

    public final long context() {
        return context;
    }

    public final void onClose(Runnable release) {
        releases.push(release);
    }

    public final byte[] stream() {
        byte[] stream = cuCreateStream();
        onClose(() -> cuDestroyStream(stream));
        return stream;
    }

    public final long buffer(long bytes) {
        long address = cuMemAlloc(context, bytes);
        onClose(() -> cuMemFree(context, address));
        return address;
    }

    public final byte[] module(byte[] ptx) {
        byte[] module = cuModuleLoadDataEx(ptx, new int[0], new long[0]);
        if (module.length == 0) {
            throw new IllegalStateException("the driver cannot compile the PTX");
        }
        onClose(() -> cuModuleUnload(module));
        return module;
    }

    /** Memory that stays in place until the session is closed. */
    public final OffHeap pageable(int bytes) {
        OffHeap memory = allocate(bytes);
        onClose(() -> Reference.reachabilityFence(memory));
        return memory;
    }

    protected OffHeap allocate(int size) {
        return OffHeap.allocate(size);
    }

    /** Registered memory, as TornadoVM 5 makes of its off-heap arrays. */
    public final OffHeap pinned(int bytes) {
        OffHeap memory = pageable(bytes);
        int status = cuMemHostRegister(context, memory.address(), bytes);
        if (status != 0) {
            throw new IllegalStateException("cuMemHostRegister gave " + status);
        }
        onClose(() -> cuMemHostUnregister(context, memory.address()));
        return memory;
    }

    @Override
    public final void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
