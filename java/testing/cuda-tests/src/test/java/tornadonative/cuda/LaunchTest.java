package tornadonative.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.cuda.Rig.BYTES;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clEnqueueNDRangeKernel;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clFlush;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.readArrayFromDeviceOffHeap;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAKernel.clSetKernelArg;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAKernel.clSetKernelArgRef;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tornadonative.guard.patches.RunAhead;
import tornadonative.opencl.Bytes;
import tornadonative.ptx.Driver;
import tornadonative.ptx.StandIn;
import tornadonative.testkit.ChildJvm;
import tornadonative.testkit.Settings;
import tornadonative.testkit.Tags;
import tornadonative.testkit.plans.CudaPlans;
import uk.ac.manchester.tornado.drivers.cuda.exceptions.CUDAException;

class LaunchTest {
    private static long[] sizes(String numbers) {
        return numbers == null ? null : Arrays.stream(numbers.split(" ")).mapToLong(Long::parseLong).toArray();
    }

    @ParameterizedTest(name = "{1} threads in blocks of {2}")
    @CsvSource({"1, 1000, , 4 1 1 256 1 1", "1, 100, , 1 1 1 100 1 1", "1, 1000, 64, 16 1 1 64 1 1",
        "3, 300 2 5, , 2 2 5 256 1 1", "1, 100, 256, 1 1 1 100 1 1", "2, 8 2, 16 4, 1 1 1 8 4 1",
        "1, 8 6 4, 4 3 2, 2 2 2 4 3 2", "1, 8 0 0, 4 0 0, 2 1 1 4 1 1",
        // A loop whose bound is 0 or less still gets a block, for the statements around it.
        "1, 0, 1, 1 1 1 1 1 1", "1, 0, 32, 1 1 1 32 1 1", "1, -4000, -4000, 1 1 1 256 1 1",
        "2, 64 -2, 16 1, 4 1 1 16 1 1"})
    void theGridCoversTheGlobalSize(int dimensions, String global, String local, String shape) throws Exception {
        try (Rig rig = new Rig()) {
            long out = rig.data(0);
            long kernel = rig.task("describe_launch", out);
            rig.keep(clEnqueueNDRangeKernel(rig.queue, kernel, dimensions, null, sizes(global), sizes(local), null));
            assertArrayEquals(sizes(shape), IntStream.of(rig.read(rig.queue, out, 6)).asLongStream().toArray());
        }
    }

    @Test
    void aTaskWithoutALoopRunsOneThread() throws Exception {
        try (Rig rig = new Rig()) {
            long out = rig.data(0);
            long kernel = rig.task("describe_launch", out);
            rig.keep(clEnqueueNDRangeKernel(rig.queue, kernel, 1, null, new long[0], new long[0], null));
            assertArrayEquals(new int[] {1, 1, 1, 1, 1, 1}, rig.read(rig.queue, out, 6));
        }
    }

    @Test
    void aNegativeBlockIsRefusedForARangeThatHasItems() throws Exception {
        try (Rig rig = new Rig()) {
            long kernel = rig.task("describe_launch", rig.data(0));
            assertThrowsMentioning(IndexOutOfBoundsException.class,
                    () -> clEnqueueNDRangeKernel(rig.queue, kernel, 1, null, sizes("8"), sizes("-4"), null),
                    "local size", "-4");
        }
    }

    @Test
    void scalarsKeepTheirOwnWidths() throws Exception {
        try (Rig rig = new Rig()) {
            long out = rig.data(0);
            long kernel = rig.task("store_scalars");
            clSetKernelArgRef(kernel, 4, out);
            int index = 5;
            for (int width : new int[] {1, 4, 2, 8}) {
                clSetKernelArg(kernel, index++, width, Bytes.ofLongs(0x0807060504030201L));
            }
            rig.launch(rig.queue, kernel, 1);
            assertArrayEquals(new int[] {1, 0, 0x04030201, 0, 0x0201, 0, 0x04030201, 0x08070605},
                    rig.read(rig.queue, out, 8));
        }
    }

    @Test
    void aBlockThatIsTooLargeThrowsWithBothSizesAndSticks() throws Exception {
        try (Rig rig = new Rig()) {
            long kernel = rig.kernel(rig.program, "small_blocks_only");
            clSetKernelArgRef(kernel, 0, rig.block.buffer());
            assertThrowsMentioning(CUDAException.class, () -> rig.launch(rig.queue, kernel, 1024),
                    "small_blocks_only", "256", "64");
            assertThrowsMentioning(CUDAException.class, () -> clFlush(rig.queue), "small_blocks_only");
        }
    }

    @Test
    void aBadArgumentThrowsFromTheLaunchAndSpoilsTheOutput() throws Exception {
        try (Rig rig = new Rig()) {
            long out = rig.data(0);
            long kernel = rig.task("store_scalars", out, 1, 2, 3, 4);
            clSetKernelArg(kernel, 8, 16, new byte[16]);
            assertThrowsMentioning(IllegalArgumentException.class, () -> rig.launch(rig.queue, kernel, 1),
                    "argument 8", "16 bytes");
            assertThrowsMentioning(CUDAException.class, () -> rig.read(rig.queue(), out, 1), "argument 8");
            assertThrowsMentioning(IllegalArgumentException.class,
                    () -> rig.launch(rig.queue(), rig.task("add_context"), 1), "task_add_context", "arguments");
        }
    }

    @Test
    @Tag(Tags.ONCE)
    void aFaultIsBlamedOnItsKernelAndNotOnTheNextBuild() {
        new ChildJvm().run(() -> {
            Rig rig = new Rig();
            rig.launch(rig.queue, rig.task("store_to_address_8", 0), 1);
            assertThrowsMentioning(CUDAException.class, () -> clFinish(rig.queue), "task_store_to_address_8");
            assertThrowsMentioning(CUDAException.class, () -> rig.program(CudaPlans.SOURCE), "task_store_to_address_8");
        });
    }

    @Test
    @Tag(Tags.ONCE)
    void anUploadATaskAndADownloadAreFourDriverCallsAndAGraphThatRunsAheadHasNoWait() {
        Driver.standInJvm().env(Settings.FAST_PATH, null).run(() -> {
            Rig rig = new Rig();
            long data = rig.buffer(BYTES);
            long array = rig.pinned(BYTES).address();
            for (boolean runsAhead : new boolean[] {false, true}) {
                Runnable execution = () -> assertDoesNotThrow(() -> RunAhead.during(runsAhead, () -> {
                    writeArrayToDevice(rig.queue, array, 0, false, 0, BYTES, data, null);
                    rig.add(rig.queue, data, 2);
                    if (!runsAhead) {
                        readArrayFromDeviceOffHeap(rig.queue, array, 0, true, 0, BYTES, data, null);
                    }
                    clFlush(rig.queue);
                    clFinish(rig.queue);
                }));
                execution.run();
                assertEquals(runsAhead ? Map.of("cuMemcpyHtoDAsync", 1L, "cuLaunchKernel", 1L)
                        : Map.of("cuMemcpyHtoDAsync", 1L, "cuLaunchKernel", 1L, "cuMemcpyDtoHAsync", 1L,
                                "cuStreamSynchronize", 1L), StandIn.callsOf(execution));
            }
        }).assertSilent();
    }
}
