# The Julia half of the juliapp driver. Sites arrive counted from 0.
module RunbenchDriver

import PauliPropagation as PP
using PythonCall: pyconvert, pylist

PP.clifford_map[:Sdg] = PP.transposecliffordmap(PP.clifford_map[:S])
PP.clifford_map[:SXdg] = PP.transposecliffordmap(PP.clifford_map[:SX])

const Terms = Vector{Tuple{String,Vector{Int},Float64}}
const Gates = Vector{Tuple{String,Vector{Int},Union{Float64,Nothing}}}

"Consecutive gates that share their truncation."
struct Batch
    gates::Vector{PP.Gate}
    angles::Vector{Float64}
    atol::Float64
    max_weight::Float64
end

struct Run{Cache}
    cache::Cache
    batches::Vector{Batch}
    occupied::Vector{Int}
    fused::Bool
end

symbols(letters) = Symbol.(collect(letters))

gate(letters, sites, ::Float64) = PP.PauliRotation(symbols(letters), sites .+ 1)
gate(name, sites, ::Nothing) = PP.CliffordGate(Symbol(name), sites .+ 1)

string_type(width) = PP.getinttype(width)

function start(width, observable, occupied, batches, fused)
    T = string_type(width)
    terms = pyconvert(Terms, observable)
    strings = T[PP.symboltoint(T, symbols(letters), sites .+ 1) for (letters, sites, _) in terms]
    cache = PP.PropagationCache(PP.VectorPauliSum(width, strings, Float64[last(term) for term in terms]))
    return Run(cache, translated(batches), pyconvert(Vector{Int}, occupied) .+ 1, fused)
end

has_zones() = isdefined(PP, :MultiPauliSum)

"A run that has not begun, with its sum split into as many zones as the library chooses for these threads."
function in_zones(run::Run)
    cache = PP.PropagationCache(PP.MultiPauliSum(PP.mainsum(run.cache)))
    return Run(cache, run.batches, run.occupied, run.fused)
end

translated(batches) = Batch[
    Batch([gate(g...) for g in gates], [g[3] for g in gates if g[3] !== nothing], atol, max_weight)
    for (gates, atol, max_weight) in pyconvert(Vector{Tuple{Gates,Float64,Float64}}, batches)
]

"Other gates, on the same sum."
with_gates(run::Run, batches) = Run(run.cache, translated(batches), run.occupied, run.fused)

function advance(run::Run)
    propagate! = run.fused ? PP.Performance.propagate! : PP.propagate!
    for (; gates, angles, atol, max_weight) in Iterators.reverse(run.batches)
        propagate!(gates, run.cache, angles; min_abs_coeff=atol, max_weight)
    end
end

value(run::Run) =
    isempty(run.occupied) ? PP.overlapwithzero(run.cache) : PP.overlapwithcomputational(run.cache, run.occupied)

count_terms(run::Run) = length(run.cache)

native_bytes(run::Run) = Base.summarysize(run.cache)

held_terms(run::Run) = pylist(
    (PP.inttostring(string, PP.nqubits(run.cache)), coefficient)
    for (string, coefficient) in zip(PP.paulis(run.cache), PP.coefficients(run.cache))
)

end
