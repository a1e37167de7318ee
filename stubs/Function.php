<?php

declare(strict_types=1);

namespace Cassandra;

/** A user-defined function. Its real name is `Cassandra\Function`, which PHP source cannot declare. */
interface Function_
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
     * The argument types, by name.
     *
     * @return array<string, Type>
     */
    public function arguments();

    /**
     * The language of the body, such as `java`.
     *
     * @return string
     */
    public function language();

    /**
     * The source code.
     *
     * @return string
     */
    public function body();

    /**
     * False if a null argument makes the result null without a call.
     *
     * @return bool
     */
    public function isCalledOnNullInput();
}
