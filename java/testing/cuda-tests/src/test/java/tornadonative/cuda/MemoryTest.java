package tornadonative.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tornadonative.cuda.CudaSession.NATIVES;
import static tornadonative.cuda.Rig.BYTES;
import static tornadonative.cuda.Rig.COUNT;
import static tornadonative.cuda.Rig.filled;
import static tornadonative.ptx.OffHeap.PAGE;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuMemAllocHost;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuMemFreeHost;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.memcpyHostToHost;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.readArrayFromDeviceOffHeap;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAEvent.clReleaseEvent;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAEvent.clWaitForEvents;
import static uk.ac.manchester.tornado.drivers.cuda.natives.NativeCommandQueue.mapOnDeviceMemoryNDRegion;
import static uk.ac.manchester.tornado.drivers.cuda.natives.NativeCommandQueue.mapOnDeviceMemoryRegion;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tornadonative.opencl.Bytes;
import tornadonative.ptx.Driver;
import tornadonative.ptx.OffHeap;
import tornadonative.ptx.Session;
import uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue;
import uk.ac.manchester.tornado.drivers.ptx.PTXContext;
import uk.ac.manchester.tornado.drivers.ptx.PTXStream;

class MemoryTest {
    private static final int REGION = 0x1220;
    private static final int HEADER_WORDS = 4;

    @Test
    void everyKindOfArrayTravelsBothWaysFromAnOffset() throws Exception {
        try (Rig rig = new Rig()) {
            long buffer = rig.data(0);
            for (Object sent : List.of(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
                    "abcdefgh".toCharArray(), new short[] {1, 2, 3, 4, 5, 6, 7, 8}, new int[] {1, 2, 3, 4},
                    new float[] {1, 2, 3, 4}, new long[] {1, 2}, new double[] {1, 2})) {
                int half = Array.getLength(sent) / 2;
                Object received = Array.newInstance(sent.getClass().getComponentType(), 2 * half);
                transfer(rig, "writeArrayToDevice", sent, 8, buffer);
                transfer(rig, "readArrayFromDevice", received, 0, buffer);
                assertEquals(Array.get(sent, half), Array.get(received, 0));
                assertEquals(Array.get(sent, 2 * half - 1), Array.get(received, half - 1));
            }
        }
    }

    /** Moves 8 bytes, at the device's offset 32, without asking to block. */
    private static void transfer(Rig rig, String name, Object array, long offset, long buffer) throws Exception {
        Method method = CUDACommandQueue.class.getMethod(name, long.class, array.getClass(), long.class,
                boolean.class, long.class, long.class, long.class, long[].class);
        rig.keep((long) method.invoke(null, rig.queue, array, offset, false, 32, 8, buffer, null));
    }

    @Test
    void anOffsetPastABuffersEndDoesNotReachTheNextBuffer() throws Exception {
        try (Rig rig = new Rig()) {
            long one = rig.data(1);
            long other = rig.data(1);
            long first = Math.min(one, other);
            long next = Math.max(one, other);
            assertThrows(IndexOutOfBoundsException.class,
                    () -> writeArrayToDevice(rig.queue(), filled(2), 0, true, next - first, BYTES, first, null));
            rig.assertFilled(1, next);
        }
    }

    @Test
    void theHeaderThatTornadoVmUploadsToNoBufferForAnArrayOfArraysIsLeftOut() throws Exception {
        try (Rig rig = new Rig()) {
            rig.keep(writeArrayToDevice(rig.queue, new byte[16], 0, false, 0, 16, -1, null));
            rig.assertFilled(1, rig.data(1));
            assertThrows(IllegalArgumentException.class, () -> rig.upload(rig.queue(), -1, 2, true));
            assertThrows(IllegalArgumentException.class, () -> rig.read(rig.queue(), -1, 4));
        }
    }

    @Test
    void zeroingFollowsTheBuffersLastUseAndPrecedesItsNext() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.data(5);
            long earlier = rig.queue();
            rig.spin(earlier, 20);
            rig.add(earlier, data, 1);
            assertEquals(0, NATIVES.memSetZero(rig.context, data, BYTES));
            rig.add(rig.queue, data, 2);
            clFinish(earlier);
            rig.assertFilled(2, data);
        }
    }

    @ParameterizedTest(name = "elements of {0} bytes")
    @ValueSource(ints = {4, 8})
    void aMappingWithAnOffsetCopiesElementsWhateverTheirSize(int elementBytes) throws Exception {
        try (Rig rig = new Rig()) {
            long source = rig.buffer(BYTES);
            int[] numbers = IntStream.range(0, COUNT).toArray();
            rig.keep(writeArrayToDevice(rig.queue, numbers, 0, false, 0, BYTES, source, null));
            long target = rig.data(-1);
            assertEquals(source, mapOnDeviceMemoryRegion(target, source));
            assertEquals(target,
                    mapOnDeviceMemoryNDRegion(rig.queue, target, source, 3, elementBytes, HEADER_WORDS, BYTES, 24));
            int first = HEADER_WORDS + 3 * elementBytes / Integer.BYTES;
            assertArrayEquals(new int[] {-1, -1, -1, -1, first, first + 1, -1}, rig.read(rig.queue(), target, 7));
        }
    }

    @Test
    void aSubBufferIsAPartOfItsParentAndFreesNothing() throws Exception {
        try (Rig rig = new Rig()) {
            long parent = rig.data(1);
            long part = NATIVES.createSubBuffer(parent, 0, REGION, Bytes.ofLongs(4, 4));
            rig.keep(writeArrayToDevice(rig.queue, new int[] {9}, 0, true, 0, 4, part, null));
            NATIVES.clReleaseMemObject(part);
            NATIVES.clReleaseMemObject(NATIVES.createSubBuffer(parent, 0, REGION, Bytes.ofLongs(0, 4)));
            assertArrayEquals(new int[] {1, 9, 1}, rig.read(rig.queue, parent, 3));
            assertThrows(IndexOutOfBoundsException.class,
                    () -> NATIVES.createSubBuffer(parent, 0, REGION, Bytes.ofLongs(4, BYTES)));
        }
    }

    @Test
    void theStagingRingOutlivesAPlanThatFailedAfterUsingIt() throws Exception {
        try (Rig failing = new Rig(); Rig rig = new Rig()) {
            long slot = cuMemAllocHost(BYTES);
            rig.onClose(() -> cuMemFreeHost(slot));
            OffHeap source = rig.pageable(BYTES);
            source.bytes().asIntBuffer().put(filled(7));
            long used = writeArrayToDevice(failing.queue, slot, 0, false, 0, BYTES, failing.buffer(BYTES), null);
            assertThrows(RuntimeException.class, () -> failing.launch(failing.queue, failing.task("spin", 0), -1));

            clWaitForEvents(new long[] {1, used});
            clReleaseEvent(used);
            memcpyHostToHost(slot, source.address(), BYTES);
            long data = rig.buffer(BYTES);
            rig.keep(writeArrayToDevice(rig.queue, slot, 0, false, 0, BYTES, data, null));
            rig.assertFilled(7, data);
        }
    }

    @Test
    void thePtxLibraryMayRegisterAndCopyTheSameArray() throws Exception {
        try (Rig rig = new Rig(); Session ptx = new Session(Driver.context())) {
            // Without a neighbour on its page, each library tries to pin it at once.
            OffHeap memory = ptx.pageable(2 * PAGE + BYTES);
            OffHeap array = memory.slice(PAGE, BYTES);
            assertEquals(0, PTXContext.cuMemHostRegister(ptx.context(), array.address(), BYTES));
            ptx.onClose(() -> PTXContext.cuMemHostUnregister(ptx.context(), array.address()));
            array.bytes().asIntBuffer().put(filled(1));
            assertEquals(712, cuMemHostRegister(rig.context, array.address(), BYTES));
            long data = rig.buffer(BYTES);
            long ptxData = ptx.buffer(BYTES);
            byte[] stream = ptx.stream();
            for (int round = 0; round < 3; round++) {
                rig.keep(writeArrayToDevice(rig.queue, array.address(), 0, false, 0, BYTES, data, null));
                rig.add(rig.queue, data, 2);
                rig.keep(readArrayFromDeviceOffHeap(rig.queue, array.address(), 0, true, 0, BYTES, data, null));
                Session.destroy(PTXStream.writeArrayHtoD(ptxData, BYTES, array.address(), 0, stream));
                array.bytes().putInt(0, 0);
                Session.destroy(PTXStream.writeArrayDtoH(ptxData, BYTES, array.address(), 0, stream));
            }
            assertEquals(7, array.bytes().getInt(0));
            assertEquals(713, cuMemHostUnregister(rig.context, array.address()));
        }
    }
}
