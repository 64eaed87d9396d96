package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemAlloc;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemFree;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuOccupancyMaxPotentialBlockSize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LaunchTest {
    @AutoClose
    private final Rig rig = new Rig();

    private byte[][] describe(byte[] on, long out, int[] grid, int[] block, long sharedBytes) {
        return rig.keep(cuLaunchKernel(rig.module, "describe_launch", grid[0], grid[1], grid[2], block[0], block[1],
                block[2], sharedBytes, on, Session.arguments(rig.block, out)));
    }

    @Test
    void everySizeReachesTheKernel() {
        long out = rig.data(0);
        describe(rig.stream, out, new int[] {2, 3, 4}, new int[] {5, 6, 7}, 512);
        int[] seen = new int[7];
        rig.keep(writeArrayDtoH(out, 28, seen, 0, rig.stream));
        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 7, 512}, seen);
    }

    @Test
    void anEmptyLaunchDoesNothing() {
        long out = rig.data(9);
        Rig.waitFor(describe(rig.stream, out, new int[] {0, 1, 1}, new int[] {1, 1, 1}, 0));
        Rig.waitFor(describe(rig.stream, out, new int[] {1, 1, 1}, new int[] {1, 0, 1}, 0));
        rig.assertFilled(9, out);
    }

    /** TornadoVM gives a loop with a negative bound a block of that size. */
    @Test
    void aNegativeBlockIsOneThreadOnlyForAKernelThatStridesOverItsGrid() {
        long out = rig.data(0);
        describe(rig.stream, out, new int[] {2, 1, 1}, new int[] {32, -2, 1}, 0);
        int[] seen = new int[6];
        rig.keep(writeArrayDtoH(out, 24, seen, 0, rig.stream));
        assertArrayEquals(new int[] {2, 1, 1, 32, 1, 1}, seen);
        assertThrowsMentioning(IllegalArgumentException.class,
                () -> rig.launch(rig.stream(), "add_context", -4, rig.block, rig.data(0)), "block [-4, 1, 1]");
    }

    @Test
    void aRefusedLaunchNamesTheKernelAndTheLimit() {
        int[] one = {1, 1, 1};
        assertThrowsMentioning(IllegalStateException.class,
                () -> describe(rig.stream(), rig.data(0), new int[] {1, 70_000, 1}, one, 0),
                "describe_launch", "CUDA_ERROR_INVALID_VALUE (1)", "70000 blocks in Y", "limit of 65535");
        assertThrowsMentioning(IllegalStateException.class,
                () -> describe(rig.stream(), rig.data(0), one, new int[] {1, 1, 65}, 0), "65 threads in Z", "of 64");
        assertThrowsMentioning(IllegalStateException.class,
                () -> describe(rig.stream(), rig.data(0), one, one, 1 << 20), "1048576 shared bytes", "of 49152");
        assertThrowsMentioning(IllegalStateException.class,
                () -> rig.launch(rig.stream(), "small_blocks_only", 128, rig.block), "128 threads", "limit of 64");
        assertThrowsMentioning(IllegalStateException.class,
                () -> rig.launch(rig.stream(), "blocks_of_64", 8, rig.block), "block [8, 1, 1]", "block [64, 1, 1]");
        assertThrowsMentioning(IllegalArgumentException.class,
                () -> describe(rig.stream(), rig.data(0), new int[] {-1, 1, 1}, one, 0), "[-1, 1, 1]");
    }

    @Test
    void aWrongNameListsTheModulesKernels() {
        // TornadoVM asks this first, and must get as far as the launch for the failure to stick.
        assertEquals(1024, cuOccupancyMaxPotentialBlockSize(rig.module, "absent"));
        assertThrowsMentioning(IllegalStateException.class, () -> rig.launch(rig.stream, "absent", 1, rig.block),
                "\"absent\"", "CUDA_ERROR_NOT_FOUND (500)", "add_context, bump_context");
    }

    @Test
    void badArgumentsNeverReachTheKernel() {
        long released = cuMemAlloc(rig.context(), Rig.BYTES);
        cuMemFree(rig.context(), released);
        assertThrowsMentioning(IllegalArgumentException.class, () -> rig.addBlock(rig.stream(), released),
                "argument 1 has been released");
        assertThrowsMentioning(IllegalArgumentException.class,
                () -> rig.launch(rig.stream(), "add_context", 1, rig.block), "takes 16 bytes", "got 8");
        assertThrows(NullPointerException.class, () -> rig.launch(rig.stream(), null, 1, rig.block));
        assertThrows(NullPointerException.class,
                () -> cuLaunchKernel(rig.module, "spin", 1, 1, 1, 1, 1, 1, 0, rig.stream(), null));
    }

    @Test
    void aBufferMayBeFreedWhileItsKernelIsQueued() {
        long doomed = cuMemAlloc(rig.context(), Rig.BYTES);
        rig.spin(rig.stream, 20);
        for (int task = 0; task < 100; task++) {
            rig.add(rig.stream, doomed, 1);
        }
        cuMemFree(rig.context(), doomed);
        assertEquals(0, cuStreamSynchronize(rig.stream));
    }

    /** Long and quick enough to wake the submitting thread, where that is on. */
    @Test
    void manyExecutionsStayInOrder() {
        long data = rig.buffer(Rig.BYTES);
        OffHeap in = rig.pinned(Rig.BYTES);
        OffHeap out = rig.pinned(Rig.BYTES);
        for (int execution = 0; execution < 3000; execution++) {
            if (execution % 2 == 0) {
                in.bytes().asIntBuffer().put(Rig.filled(execution));
                rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, in.address(), 0, rig.stream));
            } else {
                rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, Rig.filled(execution), 0, rig.stream));
            }
            for (int task = 1; task <= 4; task++) {
                rig.add(rig.stream, data, task);
            }
            rig.keep(writeArrayDtoH(data, Rig.BYTES, out.address(), 0, rig.stream));
            assertArrayEquals(Rig.filled(execution + 10), Rig.ints(out));
        }
    }
}
