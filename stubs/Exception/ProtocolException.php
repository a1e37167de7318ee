<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** One side did not understand the other. */
class ProtocolException extends RuntimeException {}
