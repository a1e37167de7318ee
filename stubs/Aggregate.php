<?php

declare(strict_types=1);

namespace Cassandra;

/** A user-defined aggregate. */
interface Aggregate
{
    /**
     * The same as the signature.
     *
     * @return string
     */
    public function name();

    /**
     * The name without the argument types.
     *
     * @return string
     */
    public function simpleName();

    /**
     * The name and the argument types, such as `add(int,int)`.
     *
     * @return string
     */
    public function signature();

    /**
     * The type of the result.
     *
     * @return Type
     */
    public function returnType();

    /**
     * The argument types, in order.
     *
     * @return list<Type>
     */
    public function argumentTypes();

    /**
     * The function that is called for each row.
     *
     * @return Function_|null
     */
    public function stateFunction();

    /**
     * The function that turns the last state into the result, if there is one.
     *
     * @return Function_|null
     */
    public function finalFunction();

    /**
     * The first state as a CQL literal, if there is one.
     *
     * @return string|null
     */
    public function initialCondition();

    /**
     * The type of the state.
     *
     * @return Type
     */
    public function stateType();
}
