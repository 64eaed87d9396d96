package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tornadonative.ptx.OffHeap.PAGE;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import tornadonative.testkit.Project;

/** A plan that is never closed leaves its arrays registered, even after Java has freed them. */
class UnclosedPlanTest {
    private static final int ALREADY_REGISTERED = 712;
    private static final int NOT_REGISTERED = 713;

    /** Memory whose first page is still registered with the pages of an array that was there before. */
    private static OffHeap atTheAddressOfAFreedArray(Rig rig) {
        OffHeap memory = rig.pageable(3 * PAGE);
        int offset = (int) (-memory.address() & PAGE - 1);
        long address = memory.address() + offset;
        assertEquals(0, cuMemHostRegister(rig.context(), address, PAGE));
        rig.onClose(() -> cuMemHostUnregister(rig.context(), address));
        assertEquals(0, StandIn.replacePages(address, PAGE));
        return memory.slice(offset, 2 * PAGE);
    }

    private static void assertRoundTrip(Rig rig, OffHeap array, long data) {
        array.bytes().asIntBuffer().put(Rig.filled(5));
        rig.keep(writeArrayHtoD(data, Rig.BYTES, array.address(), 0, rig.stream));
        rig.add(rig.stream, data, 1);
        rig.keep(writeArrayDtoH(data, Rig.BYTES, array.address(), 0, rig.stream));
        assertArrayEquals(Rig.filled(6), Arrays.copyOf(Rig.ints(array), Rig.COUNT));
    }

    @Test
    void aNewArrayAtTheAddressOfAFreedOneIsTheOneCopied() {
        try (Rig rig = new Rig()) {
            long pooled = rig.buffer(Rig.BYTES);
            OffHeap array = atTheAddressOfAFreedArray(rig);
            assertEquals(ALREADY_REGISTERED, cuMemHostRegister(rig.context(), array.address(), Rig.BYTES));
            assertRoundTrip(rig, array, pooled);
        }
    }

    @Test
    void likewiseAnObjectsFieldWhichTornadoVmNeverRegisters() {
        try (Rig rig = new Rig()) {
            assertRoundTrip(rig, atTheAddressOfAFreedArray(rig), rig.buffer(Rig.BYTES));
        }
    }

    /** With tornado.reuse.device.buffers=False, each execution has new buffers for the same arrays. */
    @Test
    void onlyABufferThatLastsGetsTheRangePinnedAnew() throws Throwable {
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                OffHeap array = atTheAddressOfAFreedArray(rig);
                long pins = rig.pinsSoFar();
                for (int execution = 0; execution < 4; execution++) {
                    assertRoundTrip(rig, array, rig.buffer(Rig.BYTES));
                }
                assertEquals(pins, rig.pinsSoFar());
                long lasting = rig.buffer(Rig.BYTES);
                for (int execution = 0; execution < 4; execution++) {
                    assertRoundTrip(rig, array, lasting);
                }
                assertEquals(pins + 1, rig.pinsSoFar());
            }
        });
    }

    @Test
    void shortPlansWithSmallArraysDoNotHaveALargeRangeAroundThemPinnedAnew() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                OffHeap freed = rig.pinned(8 * PAGE);
                long pins = rig.pinsSoFar();
                for (int plan = 0; plan < 4; plan++) {
                    long data = rig.buffer(Rig.BYTES);
                    assertEquals(ALREADY_REGISTERED, cuMemHostRegister(rig.context(), freed.address(), Rig.BYTES));
                    assertRoundTrip(rig, freed, data);
                }
                assertEquals(pins, rig.pinsSoFar());
            }
        });
    }

    @Test
    void aSmallArrayTakesOverFromALargeRangeThatOnlyAGraphHolds() {
        try (Rig rig = new Rig()) {
            OffHeap memory = rig.pageable(8 * PAGE);
            rig.onClose(() -> cuMemHostUnregister(rig.context(), memory.address()));
            cuMemHostRegister(rig.context(), memory.address(), memory.size());
            Runnable replay = checkedReplay(rig, memory, memory.size());
            assertEquals(0, cuMemHostUnregister(rig.context(), memory.address()));
            long data = rig.buffer(Rig.BYTES);
            assertEquals(0, cuMemHostRegister(rig.context(), memory.address(), Rig.BYTES));
            assertRoundTrip(rig, memory, data);
            replay.run();
        }
    }

    @Test
    void aNewArrayIsAlsoTheOneCopiedWhereAGraphStillHoldsTheOldPages() {
        try (Rig rig = new Rig()) {
            long old = rig.buffer(Rig.BYTES);
            OffHeap array = atTheAddressOfAFreedArray(rig);
            rig.capture(rig.stream, () -> rig.keep(writeArrayHtoD(old, Rig.BYTES, array.address(), 0, rig.stream)));
            long data = rig.buffer(Rig.BYTES);
            assertEquals(ALREADY_REGISTERED, cuMemHostRegister(rig.context(), array.address(), Rig.BYTES));
            assertRoundTrip(rig, array, data);
        }
    }

    @Test
    void aLargerArrayTakesTheRegistrationOverAndCanBeCaptured() {
        try (Rig rig = new Rig()) {
            OffHeap array = atTheAddressOfAFreedArray(rig);
            long data = rig.buffer(array.size());
            assertEquals(0, cuMemHostRegister(rig.context(), array.address(), array.size()));
            array.bytes().asIntBuffer().put(Rig.filled(5));
            cuGraphLaunch(rig.capture(rig.stream,
                    () -> rig.keep(writeArrayHtoD(data, array.size(), array.address(), 0, rig.stream))), rig.stream);
            rig.assertFilled(5, data);
        }
    }

    @Test
    void aGraphCopiesAnUnregisteredArrayAtTheAddressOfAFreedOne() {
        try (Rig rig = new Rig()) {
            OffHeap array = atTheAddressOfAFreedArray(rig);
            checkedReplay(rig, array, Rig.BYTES).run();
        }
    }

    @Test
    void graphsOnAShorterAndALongerViewOfOneMemoryBothGoOnWorking() {
        try (Rig rig = new Rig()) {
            OffHeap memory = rig.pageable(2 * Rig.BYTES);
            rig.onClose(() -> cuMemHostUnregister(rig.context(), memory.address()));
            cuMemHostRegister(rig.context(), memory.address(), Rig.BYTES);
            Runnable shorter = checkedReplay(rig, memory, Rig.BYTES);
            shorter.run();
            cuMemHostRegister(rig.context(), memory.address(), memory.size());
            Runnable longer = checkedReplay(rig, memory, memory.size());
            List.of(longer, shorter, longer).forEach(Runnable::run);
            cuMemHostUnregister(rig.context(), memory.address());
            List.of(shorter, longer).forEach(Runnable::run);
        }
    }

    /** Its array lay within a freed one, whose range has to go because another array lies across its end. */
    @Test
    void aGraphOutlivesTheRangeThatItWasCapturedWith() {
        try (Rig rig = new Rig()) {
            OffHeap array = atTheAddressOfAFreedArray(rig);
            assertEquals(ALREADY_REGISTERED, cuMemHostRegister(rig.context(), array.address(), Rig.BYTES));
            Runnable replay = checkedReplay(rig, array, Rig.BYTES);
            replay.run();
            long across = array.address() + PAGE - Rig.BYTES;
            assertEquals(0, cuMemHostRegister(rig.context(), across, 2 * Rig.BYTES));
            rig.onClose(() -> cuMemHostUnregister(rig.context(), across));
            replay.run();
            replay.run();
        }
    }

    /** Captures an upload, and gives what replays it and checks that the array's present values arrive. */
    private static Runnable checkedReplay(Rig rig, OffHeap array, int size) {
        long data = rig.buffer(size);
        byte[] graph = rig.capture(rig.stream,
                () -> rig.keep(writeArrayHtoD(data, size, array.address(), 0, rig.stream)));
        return () -> {
            int value = array.bytes().getInt(0) + 1;
            array.bytes().asIntBuffer().put(Rig.filled(value));
            cuGraphLaunch(graph, rig.stream);
            rig.assertFilled(value, data);
        };
    }

    @Test
    void anArrayMayBeRegisteredAgainWhileAnotherPlanIsCopyingIt() {
        try (Rig rig = new Rig()) {
            long data = rig.data(4);
            OffHeap shared = rig.pinned(Rig.BYTES);
            rig.spin(rig.stream, 20);
            rig.keep(writeArrayDtoHAsync(data, Rig.BYTES, shared.address(), 0, rig.stream));
            assertEquals(ALREADY_REGISTERED, cuMemHostRegister(rig.context(), shared.address(), shared.size()));
            cuStreamSynchronize(rig.stream);
            assertArrayEquals(Rig.filled(4), Rig.ints(shared));
        }
    }

    @Test
    void anAddressThatCannotBePinnedAgainGoesToTheNewArray() throws Throwable {
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                OffHeap freed = rig.pinned(PAGE);
                StandIn.failNext("cuMemHostRegister", 1);
                assertEquals(0, cuMemHostRegister(rig.context(), freed.address() + 8, Rig.BYTES));
                assertEquals(NOT_REGISTERED, cuMemHostUnregister(rig.context(), freed.address()));
                assertEquals(0, cuMemHostUnregister(rig.context(), freed.address() + 8));
            }
        });
    }

    @Test
    void memoryThatJavaFreedMayBecomeTheLibrarysOwn() throws Throwable {
        assumeTrue(!Project.IS_SANITIZED, "AddressSanitizer keeps freed memory from being reused");
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                // The C library gives a thread the small block that it freed last.
                byte[] sent = new byte[904];
                Arrays.fill(sent, (byte) 7);
                long buffer = rig.buffer(sent.length);
                rig.keep(writeArrayHtoD(buffer, 4, new byte[4], 0, rig.stream));
                long freed = StandIn.malloc(sent.length);
                assertEquals(0, cuMemHostRegister(rig.context(), freed, sent.length));
                StandIn.free(freed, sent.length);

                rig.keep(writeArrayHtoD(buffer, sent.length, sent, 0, rig.stream));
                byte[] received = new byte[sent.length];
                rig.keep(writeArrayDtoH(buffer, sent.length, received, 0, rig.stream));
                assertArrayEquals(sent, received);
                assertEquals(NOT_REGISTERED, cuMemHostUnregister(rig.context(), freed));
            }
        });
    }
}
