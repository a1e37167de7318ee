<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A division or modulo by zero. */
class DivideByZeroException extends RangeException {}
