package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.guard.MakeBelieveGraphs.outcomeWithout;
import static tornadonative.guard.MakeBelieveGraphs.outcomes;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The notation is that of {@code MakeBelieveGraphs}. */
class FullCloseTest {
    private static final String NOTHING = "0 bytes, 0 queues, 0 captures";
    private static final String TWO_GRAPHS = "^a,a>b,b>c,$c/^a,a>d,$d;0,1,close,held";
    private static final String COUNT = "~a,a>a,?a;";

    @Test
    void aClosedPlanHoldsNothing() throws Exception {
        assertEquals(List.of(NOTHING, NOTHING, NOTHING, NOTHING, NOTHING), outcomes(List.of(TWO_GRAPHS,
                "^a,a>b,?b/=0b,b>b,$b;01,close,held", "^a,a>b,?b/=0b,b+d,$d;0,1,close,held",
                "^a,a>b,$b,far;0,close,held", COUNT + "0,twin,0,close,?a,close,twin,close,close,held")));
        assertEquals("60 bytes, 0 queues, 1 captures, reset", outcomeWithout("full-close", TWO_GRAPHS));
    }

    @Test
    void whatAnotherOpenPlanUsesSurvivesAndAClosedPlanCanRunAgain() throws Exception {
        assertEquals(List.of("12 bytes, 1 queues, 0 captures [31, 32, 33]", "[21, 22, 23]"), outcomes(List.of(
                COUNT + "0,twin,0,twin,close,held,twin,0,?a,a", COUNT + "0,close,0,0,?a,a")));
    }

    @Test
    void aPlanAfterAClosedOneUploadsItsInputsThoughAThirdWasLeftOpen() throws Exception {
        String closed = "~a,a>b,$b;0,twin,0,close,a=7,";
        assertEquals(List.of("[17, 17, 17]", "[11, 12, 13]"), outcomes(List.of(closed + "0,b", closed + "twin,0,b")));
    }

    @Test
    void freeingAGraphThatWasChosenForItLeavesTheOthersTheirData() throws Exception {
        String graphs = "^b,b>c,$c/" + COUNT + "0,1,";
        assertEquals(List.of("12 bytes, 0 queues, 0 captures [21, 22, 23]", "[21, 22, 23]", NOTHING, NOTHING, NOTHING),
                outcomes(List.of(graphs + "with0,free,held,1,?a,a", "^a,a>b,?b/=0b,b>c,$c;0,1,with1,free,c=0,1,c",
                        graphs + "free,held", graphs + "with0,close,held", graphs + "with0,free,with1,free,held")));
    }

    @Test
    void itClosesOnAVirtualDeviceWhichManagesNoMemory() throws Exception {
        assertEquals(List.of("[0, 0, 0]", "[0, 0, 0]"),
                outcomes(List.of("^a,a>b,$b;0,close,b", "^a,a>b,$b,far;0,close,b"), "-Dvirtual=true"));
    }

    @Test
    void itClosesAfterAnAllocationHasFailed() throws Exception {
        String line = outcomes(List.of("^a,a>b,$b;0,close,held"), "-Dcap=20").get(0);
        assertTrue(line.matches("TornadoOutOfMemoryException: [^:]*withBatch\\(\\)\\. " + NOTHING), line);
    }
}
