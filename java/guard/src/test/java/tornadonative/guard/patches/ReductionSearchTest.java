package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.guard.MakeBelieveTornado.GUARD;
import static tornadonative.guard.MakeBelieveTornado.USUAL;

import java.util.List;
import org.junit.jupiter.api.Test;
import tornadonative.guard.MakeBelieveTornado;

class ReductionSearchTest {
    private static final String PROGRAM = "programs.Searches ";

    @Test
    void nothingIsParsedInAGraphWithoutAReduction() throws Exception {
        assertEquals(List.of("parsed add", "[]"), USUAL.run(PROGRAM + "prebuilt add").quietLines());
        assertEquals(List.of("[]"), USUAL.run(PROGRAM + "prebuilt add", GUARD).quietLines());
    }

    @Test
    void aReductionIsFoundInItsPlace() throws Exception {
        assertEquals(List.of("parsed add", "parsed sum", "[2]"),
                USUAL.run(PROGRAM + "add prebuilt sum", GUARD).quietLines());
    }

    @Test
    void aTaskThatCannotBeResolvedThrowsAsItDid() throws Exception {
        List<String> thrown = List.of("NoSuchMethodException");
        assertEquals(thrown, USUAL.run(PROGRAM + "absent").quietLines());
        assertEquals(thrown, USUAL.run(PROGRAM + "absent", GUARD).quietLines());
    }

    @Test
    void aSearchThatDoesNotGoByAnnotationsIsLeftAlone() throws Exception {
        MakeBelieveTornado.with("method.getParameterAnnotations()", "method.getParameterTypes()").run(PROGRAM, GUARD)
                .assertLeftOut("reduction-search", "ReduceCodeAnalysis");
    }
}
