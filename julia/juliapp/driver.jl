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

const CHANNELS = Dict(
    "depolarizing" => PP.DepolarizingNoise, "dephasing" => PP.DephasingNoise, "damping" => PP.AmplitudeDampingNoise
)

gate(name, sites, ::Float64) =
    haskey(CHANNELS, name) ? CHANNELS[name](only(sites) + 1) : PP.PauliRotation(symbols(name), sites .+ 1)
gate(name, sites, ::Nothing) = PP.CliffordGate(Symbol(name), sites .+ 1)

string_type(width) = PP.getinttype(width)

function strings_and_coefficients(width, given)
    T, terms = string_type(width), pyconvert(Terms, given)
    strings = T[PP.symboltoint(T, symbols(letters), sites .+ 1) for (letters, sites, _) in terms]
    return strings, Float64[last(term) for term in terms]
end

by_string(width, terms) = Dict(zip(strings_and_coefficients(width, terms)...))

function start(width, observable, occupied, batches, fused, in_dictionary)
    if in_dictionary
        terms = PP.PauliSum(width, by_string(width, observable))
    else
        terms = PP.VectorPauliSum(width, strings_and_coefficients(width, observable)...)
    end
    return Run(PP.PropagationCache(terms), translated(batches), pyconvert(Vector{Int}, occupied) .+ 1, fused)
end

"Whether the library has a method of its own for this. The 0.8 pre-release damps only its dictionary."
damps_vectors() = any(methods(PP.PropagationBase.applytoall!)) do method
    _, gate_type, cache_type = Base.unwrap_unionall(method.sig).parameters
    gate_type === PP.AmplitudeDampingNoise && cache_type isa Type && PP.VectorPauliPropagationCache <: cache_type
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

held(run::Run) = zip(PP.paulis(run.cache), PP.coefficients(run.cache))

"A product state as masks with two bits for each qubit: its bases as a string, and the lower bit of some qubits."
struct ProductState{T}
    bases::T
    every_qubit::T
    occupied::T
end

function product_state(width, bases, occupied)
    T = string_type(width)
    lower_bits(sites) = PP.symboltoint(T, fill(:X, length(sites)), sites)
    ones = pyconvert(Vector{Int}, occupied) .+ 1
    letters = PP.symboltoint(T, symbols(pyconvert(String, bases)), collect(1:width))
    return ProductState{T}(letters, lower_bits(collect(1:width)), lower_bits(ones))
end

"A string counts if each of its letters is its qubit's basis, with a sign for each occupied qubit among them."
function value_in(run::Run, state::ProductState)
    total = 0.0
    for (string, coefficient) in held(run)
        support = (string | string >> 1) & state.every_qubit
        if string == state.bases & (support | support << 1)
            total += isodd(count_ones(support & state.occupied)) ? -coefficient : coefficient
        end
    end
    return total
end

"In one pass. The library's scalarproduct makes one for each weight, unless the sum is a dictionary."
overlap(run::Run, weights) = sum((get(weights, string, 0.0) * c for (string, c) in held(run)); init=0.0)

squared_norm(run::Run) = sum((abs2(c) for (_, c) in held(run)); init=0.0)

count_terms(run::Run) = length(run.cache)

native_bytes(run::Run) = Base.summarysize(run.cache)

held_terms(run::Run) = pylist((PP.inttostring(string, PP.nqubits(run.cache)), c) for (string, c) in held(run))

end
