package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.ptx.OffHeap.PAGE;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver pins a page once for all its arrays, so a freed array can pass an old page on to a new neighbour. */
class SharedPageTest {
    /** Enough copies that pinning an array's neighbours anew pays. */
    private static final int MANY = 40;
    /** Too few for that, but enough for a range that is only in doubt to be pinned anew. */
    private static final int FEW = 4;

    /** Two pages, on which the test places arrays as an allocator would. */
    private record Heap(Rig rig, OffHeap memory, int start) {
        static Heap of(Rig rig) {
            OffHeap memory = rig.pageable(3 * PAGE);
            return new Heap(rig, memory, (int) (-memory.address() & PAGE - 1));
        }

        Array unregisteredAt(int offset) {
            return new Array(rig, memory.slice(start + offset, Rig.BYTES), rig.buffer(Rig.BYTES));
        }

        Array at(int offset) {
            Array array = unregisteredAt(offset);
            register(offset, Rig.BYTES);
            return array;
        }

        void register(int offset, int size) {
            cuMemHostRegister(rig.context(), address(offset), size);
            rig.onClose(() -> cuMemHostUnregister(rig.context(), address(offset)));
        }

        long address(int offset) {
            return memory.address() + start + offset;
        }

        /** As when Java has freed every array, and the C library has given the memory back. */
        void trim() {
            assertEquals(0, StandIn.replacePages(address(0), 2 * PAGE));
        }
    }

    private record Array(Rig rig, OffHeap host, long data) {
        void addOne() {
            rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, host.address(), 0, rig.stream));
            rig.add(rig.stream, data, 1);
            rig.keep(writeArrayDtoHAsync(data, Rig.BYTES, host.address(), 0, rig.stream));
        }

        /** Gives what replays the capture. */
        Runnable captured() {
            byte[] graph = rig.capture(rig.stream, this::addOne);
            return () -> cuGraphLaunch(graph, rig.stream);
        }

        void assertAddedTo(Runnable execution, int executions) {
            for (int value = 1; value <= executions; value++) {
                host.bytes().asIntBuffer().put(Rig.filled(10 * value));
                execution.run();
                cuStreamSynchronize(rig.stream);
                assertArrayEquals(Rig.filled(10 * value + 1), Rig.ints(host));
            }
        }

        void assertWorks(boolean asGraph) {
            assertAddedTo(asGraph ? captured() : this::addOne, MANY);
        }
    }

    @ParameterizedTest(name = "freed at {0} and {1}, new at {2}, in graphs: {3}")
    @CsvSource({"0, 512, 1024, false", "512, 1024, 0, false", "0, 512, 512, false", "0, 512, 128, false",
        "65024, 66048, 65408, false", "0, 512, 1024, true", "0, 512, 512, true", "0, 512, 128, true"})
    void aNewArrayOnThePageOfFreedOnesIsTheOneCopied(int first, int second, int offset, boolean asGraph) {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            List.of(heap.at(first), heap.at(second)).forEach(array -> array.assertWorks(asGraph));
            heap.trim();
            heap.at(offset).assertWorks(asGraph);
        }
    }

    @Test
    void likewiseAnObjectsFieldWhichTornadoVmNeverRegisters() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            List.of(heap.at(0), heap.at(512)).forEach(array -> array.assertWorks(false));
            heap.trim();
            heap.unregisteredAt(512).assertWorks(false);
        }
    }

    @ParameterizedTest(name = "in a graph: {0}")
    @ValueSource(booleans = {false, true})
    void aLivingNeighbourGoesOnWorking(boolean asGraph) {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            Array living = heap.at(0);
            Runnable execution = asGraph ? living.captured() : living::addOne;
            living.assertAddedTo(execution, FEW);
            heap.at(512).assertWorks(asGraph);
            living.assertAddedTo(execution, FEW);
        }
    }

    @Test
    void aNeighbourMayArriveDuringACaptureOrACopy() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            Array first = heap.at(0);
            byte[] graph = rig.capture(rig.stream, () -> {
                first.addOne();
                heap.at(512).addOne();
            });
            first.assertAddedTo(() -> cuGraphLaunch(graph, rig.stream), FEW);

            var offsets = IntStream.iterate(1024, offset -> offset + 512).iterator();
            first.assertAddedTo(() -> {
                rig.spin(rig.stream, 5);
                first.addOne();
                heap.at(offsets.nextInt()).addOne();
            }, FEW);
        }
    }

    @Test
    void anArrayWithinAFreedOnesRangeSaysNothingOfThatRangesOtherPages() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            heap.register(512, 2 * PAGE - 1024);
            Array within = heap.at(PAGE);
            assertEquals(0, StandIn.replacePages(heap.address(0), PAGE));
            Array beside = heap.at(0);
            within.assertWorks(false);
            beside.assertAddedTo(beside::addOne, MANY);
        }
    }

    @Test
    void norDoesItWhileItIsInUse() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            heap.register(0, 2 * PAGE);
            Array busy = heap.at(PAGE);
            Array[] later = new Array[1];
            byte[] graph = rig.capture(rig.stream, () -> {
                busy.addOne();
                assertEquals(0, StandIn.replacePages(heap.address(0), PAGE));
                later[0] = heap.at(0);
            });
            later[0].assertWorks(false);
            busy.assertAddedTo(() -> cuGraphLaunch(graph, rig.stream), FEW);
        }
    }

    @Test
    void aGraphsArrayThatAnotherPlanKeepsCopyingIsPinnedForThatPlanToo() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                Heap heap = Heap.of(rig);
                heap.at(512).assertWorks(false);
                Array inGraph = heap.at(0);
                Runnable replay = inGraph.captured();
                long before = rig.pinsSoFar();
                heap.at(0).assertWorks(false);
                inGraph.assertAddedTo(replay, FEW);
                assertEquals(before + 2, rig.pinsSoFar());
            }
        });
    }

    @Test
    void onlyAPlanThatLastsHasItsNeighboursPinnedAnew() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                Heap heap = Heap.of(rig);
                heap.at(0).assertWorks(true);
                long before = rig.pinsSoFar();
                for (int plan = 0; plan < MANY; plan++) {
                    Array array = heap.at(512);
                    array.assertAddedTo(array::addOne, FEW);
                    cuMemHostUnregister(rig.context(), heap.address(512));
                }
                assertEquals(before, rig.pinsSoFar());
                heap.at(512).assertWorks(false);
                assertEquals(before + 2, rig.pinsSoFar());
            }
        });
    }

    @Test
    void theArraysOfOnePlanArePinnedOnceEach() throws Throwable {
        Driver.onStandInsFastPath(() -> {
            try (Rig rig = new Rig()) {
                Heap heap = Heap.of(rig);
                long before = rig.pinsSoFar();
                List<Array> arrays = IntStream.range(0, 8).mapToObj(index -> heap.at(index * Rig.BYTES)).toList();
                arrays.forEach(array -> array.assertWorks(false));
                assertEquals(before + arrays.size(), rig.pinsSoFar());
            }
        });
    }
}
